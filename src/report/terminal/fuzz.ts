import type { Finding } from '../../evidence/finding.js';
import type { FuzzAnswer } from '../../fuzz/answer.js';
import { show } from '../../json/stringify.js';
import { counted, digits } from '../../problems/words.js';
import { cellName, counterexampleOf, outcomesText } from '../wording.js';
import {
  bullets,
  findingsSection,
  mark,
  page,
  risksSection,
  tableOrList,
  verdictSection,
  writtenSection,
} from './sections.js';
import { type Style, safe } from './style.js';

/** The lines that show a finding's counterexample, if it has one. */
function counterexampleLines(answer: FuzzAnswer, finding: Finding): string[] {
  const example = counterexampleOf(answer, finding);
  return example ? [`Smallest payload: ${show(example.payload, 400)}`] : [];
}

/** One run found them all, so its command is given once. */
function againSection({ cells, written }: FuzzAnswer, style: Style): string | undefined {
  const found = cells.flatMap((cell) => cell.counterexamples).filter(({ waived }) => !waived);
  if (found.length === 0) return undefined;
  const commands = [...new Set(found.map(({ reproduce }) => `  ${safe(reproduce)}`))];
  const keep = written ? '' : ' (add --save DIR to keep them as fixtures)';
  return [style.wrap(`To find these payloads again${keep}:`), ...commands].join('\n');
}

export function fuzzText(answer: FuzzAnswer, style: Style, dryRun: boolean = false): string {
  const { cells, findings, leftOut, ok } = answer;
  const rows = cells.map((cell) => [
    safe(cellName(cell)),
    mark(style, cell.holds, cell.holds ? 'holds' : 'fails'),
    outcomesText(cell.outcomes),
    digits(cell.drifted),
  ]);
  const unresolved = cells.flatMap((cell) =>
    cell.unresolved.map(({ count, message }) => `${cellName(cell)}, ${counted(count, 'payload')}: ${message}`),
  );
  const payloads = counted(
    cells.reduce((sum, { runs, drifted }) => sum + runs + drifted, 0),
    'payload',
  );
  const table = tableOrList(style, [['cell', 'result', 'valid payloads', 'drifted'], ...rows]);
  return page(
    style.bold(style.wrap(`${answer.name}: generated payloads, seed ${answer.seed}`)),
    table &&
      `${table}\n${style.dim(style.wrap('Drifted: a field dropped, nulled, renamed, retyped or in conflict; a key added.'))}`,
    findingsSection(style, findings, 'payload', (finding) => counterexampleLines(answer, finding)),
    againSection(answer, style),
    bullets(style, 'Unresolved combinations: refused, which is safe', unresolved),
    bullets(
      style,
      'Left out',
      leftOut.map((cell) => `${cellName(cell)}: ${cell.reason}`),
    ),
    risksSection(style, answer.risks),
    writtenSection(style, answer.written, dryRun),
    verdictSection(style, ok, `${ok ? 'Nothing failed' : counted(findings.length, 'finding')} in ${payloads}.`),
  );
}
