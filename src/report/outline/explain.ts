import type { ExplainAnswer } from '../../problems/pages.js';
import { type Block, type Outline, text } from './blocks.js';

/** Markdown on one line, with no emphasis, and with each link's place in the package spelt out. */
function lineOf(markdown: string): string {
  return markdown
    .replace(/\[([^\]]+)\]\(#([^)]+)\)/g, '$1 (fourcell explain $2)')
    .replace(/\[([^\]]+)\]\((?!https?:)([^)]+)\)/g, '$1 (docs/$2)')
    .replace(/\*\*(\w[^*]*)\*\*/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
}

function paragraphBlock(paragraph: string): Block {
  const [lead = '', ...items] = paragraph.split(/^- /m).map(lineOf);
  return items.length > 0 ? { kind: 'list', ...(lead && { lead }), items } : text(lead);
}

/** An entry of the manual: its paragraphs and lists are folded again, and its examples stand as they are. */
export function explainOutline({ code, text: page }: ExplainAnswer): Outline {
  const blocks = page
    .split(/^```[^\n]*\n(.*?)^```$/ms)
    .flatMap((part, i): Block[] =>
      i % 2 === 1
        ? [{ kind: 'exhibits', items: [{ label: 'For example', text: part.trimEnd(), language: 'text' }] }]
        : part.split(/\n\s*\n/).map(paragraphBlock),
    );
  return { name: code, title: code, sections: blocks.map((block) => ({ blocks: [block] })) };
}
