import type { ExplainAnswer } from '../../problems/pages.js';
import type { Answer } from '../answers.js';
import { type Reported, reportOf } from '../report.js';
import type { Block, Outline } from './blocks.js';
import { text } from './blocks.js';
import { diffOutline } from './diff.js';
import { initOutline } from './init.js';
import { lockOutline } from './lock.js';
import { reportOutline } from './report.js';
import { soakOutline } from './soak.js';
import { spikeOutline } from './spike.js';
import { verifyOutline } from './verify.js';

/** An entry of the manual: its paragraphs are folded again, and its examples stand as they are. */
function explainOutline({ code, text: page }: ExplainAnswer): Outline {
  const blocks = page.split(/^```.*\n([^]*?)^```$/m).flatMap((part, i): Block[] =>
    i % 2 === 1
      ? [{ kind: 'exhibits', items: [{ label: 'For example', text: part.trimEnd(), language: 'text' }] }]
      : part.split(/\n\s*\n/).map((paragraph) =>
          text(
            paragraph
              .replace(/\[([^\]]+)\]\(([^)]+)\)/g, '$1 (docs/$2)')
              .replaceAll('docs/#', 'docs/findings.md#')
              .replace(/\s+/g, ' ')
              .trim(),
          ),
        ),
  );
  return { name: code, title: code, sections: blocks.map((block) => ({ blocks: [block] })) };
}

/** The commands that are neither a source of evidence nor the gate. */
const OTHERS: Partial<Record<string, (answer: never, dryRun: boolean) => Outline>> = {
  diff: diffOutline,
  verify: verifyOutline,
  lock: lockOutline,
  spike: spikeOutline,
  soak: soakOutline,
  init: initOutline,
  explain: explainOutline,
} satisfies Record<Exclude<Answer, Reported>['command'], unknown>;

/** What any command's answer says, for any format to lay out. */
export function outlineOf(answer: Answer, dryRun: boolean = false): Outline {
  return OTHERS[answer.command]?.(answer as never, dryRun) ?? reportOutline(reportOf(answer as Reported));
}
