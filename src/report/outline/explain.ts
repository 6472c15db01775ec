// The outline of `explain`: an entry of docs/findings.md, turned from Markdown into blocks.
import type { ExplainAnswer } from '../../problems/pages.js';
import { type Block, type Outline, text } from './blocks.js';

/** Markdown as one line of plain text. A link becomes its text, and then the command or the file that it leads to. */
function toPlainLine(markdown: string): string {
  return markdown
    .replace(/\[([^\]]+)\]\(#([^)]+)\)/g, '$1 (fourcell explain $2)')
    .replace(/\[([^\]]+)\]\((?!https?:)([^)]+)\)/g, '$1 (docs/$2)')
    .replace(/\*\*(\w[^*]*)\*\*/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
}

function parseParagraph(paragraph: string): Block {
  const [lead = '', ...items] = paragraph.split(/^- /m).map(toPlainLine);
  return items.length > 0 ? { kind: 'list', ...(lead && { lead }), items } : text(lead);
}

export function outlineExplanation({ code, text: page }: ExplainAnswer): Outline {
  // The split gives prose at even indexes, and the content of code fences at odd ones.
  const parts = page.split(/^```[^\n]*\n(.*?)^```$/ms);
  const blocks = parts.flatMap((part, i): Block[] => {
    if (i % 2 === 0) return part.split(/\n\s*\n/).map(parseParagraph);
    return [{ kind: 'exhibits', items: [{ label: 'For example', text: part.trimEnd(), language: 'text' }] }];
  });
  return { name: code, title: code, sections: blocks.map((block) => ({ blocks: [block] })) };
}
