import { counted, list } from '../../problems/words.js';
import type { SpikeAnswer } from '../../spike/spike.js';
import { findingsSection, mark, page, writtenSection } from './sections.js';
import { type Style, safe } from './style.js';

function reasonOf({ reason, minutes, changed }: SpikeAnswer): string {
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
    `Reason: ${reasonOf(answer)}`,
    ...(error === undefined ? findings.map(({ message }) => `Finding: ${message}`) : [`Error: ${error}`]),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return `${lines.map(safe).join('\n')}\n`;
}

export function spikeText(answer: SpikeAnswer, style: Style, dryRun: boolean = false): string {
  const { ok, verdict, hypothesis, findings, error } = answer;
  return page(
    hypothesis !== null && style.wrap(`Hypothesis: ${hypothesis}`),
    error === undefined ? findingsSection(style, findings, 'check') : style.red(style.wrap(error, '  ', '✗ ')),
    writtenSection(style, answer.written, dryRun),
    mark(style, ok, safe(`${verdict}: ${reasonOf(answer)}.`)),
  );
}
