// The outline of `spike`, and the text of its file spike-verdict.txt.
import { formatCount, formatList } from '../../problems/words.js';
import type { SpikeAnswer } from '../../spike/spike.js';
import { escapeControls } from '../terminal/style.js';
import { type Outline, span, text, toneForResult } from './blocks.js';
import { makeFindingBlocks, makeFindingCard } from './source.js';

function explainVerdict({ reason, minutes, changed }: SpikeAnswer): string {
  if (reason === 'holds') return 'the matrix holds, and no pinned file changed';
  if (reason === 'deadline') return `the matrix did not hold within ${formatCount(minutes, 'minute')}`;
  return `${formatList(changed, 'and', 8)} changed, and a spike may change only code`;
}

/** The first line is the verdict alone, for scripts. */
export function formatVerdictFile(answer: SpikeAnswer): string {
  const { verdict, hypothesis, findings, error, warnings } = answer;
  const lines = [
    verdict,
    ...(hypothesis === null ? [] : [`Hypothesis: ${hypothesis}`]),
    `Reason: ${explainVerdict(answer)}`,
    ...(error === undefined ? findings.map(({ message }) => `Finding: ${message}`) : [`Error: ${error}`]),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return `${lines.map(escapeControls).join('\n')}\n`;
}

export function outlineSpike(answer: SpikeAnswer): Outline {
  const { name, ok, verdict, hypothesis, findings, error, written } = answer;
  const failures =
    error === undefined
      ? makeFindingBlocks(findings, (finding) => makeFindingCard(finding, 'check'))
      : [text(span('bad', error))];
  const sections = [{ blocks: [text(hypothesis !== null && `Hypothesis: ${hypothesis}`)] }, { blocks: failures }];
  return {
    name,
    sections,
    written,
    verdict: { tone: toneForResult(ok), sentence: `${verdict}: ${explainVerdict(answer)}.` },
  };
}
