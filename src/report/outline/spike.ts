// The outline of `spike`, and the text of its file spike-verdict.txt.
import { counted, list } from '../../problems/words.js';
import type { SpikeAnswer } from '../../spike/spike.js';
import { safe } from '../terminal/style.js';
import { type Outline, span, text, toneOf } from './blocks.js';
import { findingCard, makeFindingBlocks } from './source.js';

function explainVerdict({ reason, minutes, changed }: SpikeAnswer): string {
  if (reason === 'holds') return 'the matrix holds, and no pinned file changed';
  if (reason === 'deadline') return `the matrix did not hold within ${counted(minutes, 'minute')}`;
  return `${list(changed, 'and', 8)} changed, and a spike may change only code`;
}

/** The first line is the verdict alone, for scripts. */
export function verdictFile(answer: SpikeAnswer): string {
  const { verdict, hypothesis, findings, error, warnings } = answer;
  const lines = [
    verdict,
    ...(hypothesis === null ? [] : [`Hypothesis: ${hypothesis}`]),
    `Reason: ${explainVerdict(answer)}`,
    ...(error === undefined ? findings.map(({ message }) => `Finding: ${message}`) : [`Error: ${error}`]),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return `${lines.map(safe).join('\n')}\n`;
}

export function outlineSpike(answer: SpikeAnswer): Outline {
  const { name, ok, verdict, hypothesis, findings, error, written } = answer;
  const failures =
    error === undefined
      ? makeFindingBlocks(findings, (finding) => findingCard(finding, 'check'))
      : [text(span('bad', error))];
  const sections = [{ blocks: [text(hypothesis !== null && `Hypothesis: ${hypothesis}`)] }, { blocks: failures }];
  return { name, sections, written, verdict: { tone: toneOf(ok), sentence: `${verdict}: ${explainVerdict(answer)}.` } };
}
