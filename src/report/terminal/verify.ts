import { counted, digits, list } from '../../problems/words.js';
import type { ContractProblem, VerifyAnswer } from '../../verify/answer.js';
import { bullets, mark, page, writtenSection } from './sections.js';
import { type Style, safe } from './style.js';

const MOST_SHOWN = 20;

const placeOf = ({ source, line }: ContractProblem): string => (line === undefined ? `${source}` : `${source}:${line}`);

/** Each message once, with the places where it applies. */
function problemsSection(style: Style, { problems, omitted }: VerifyAnswer): string {
  const groups = new Map<string, ContractProblem[]>();
  for (const problem of problems) {
    const { tool, code, message } = problem;
    const said = tool === undefined || code === 'unknown-tool' ? message : `${tool}: ${message}`;
    groups.set(said, [...(groups.get(said) ?? []), problem]);
  }
  const shown = [...groups].slice(0, MOST_SHOWN);
  const blocks = shown.map(([said, alike]) => {
    const hint = alike.find((problem) => problem.hint)?.hint;
    const places = list([...new Set(alike.map(placeOf))], 'and', 3);
    const lines = [style.red(style.wrap(said, '  ', '✗ ')), style.dim(style.wrap(places, '  '))];
    return [...lines, ...(hint ? [style.wrap(hint, '  ')] : [])].join('\n');
  });
  const rest = problems.length + omitted - shown.reduce((sum, [, alike]) => sum + alike.length, 0);
  return [...blocks, ...(rest > 0 ? [`${counted(rest, 'more problem')}: see --out.`] : [])].join('\n\n');
}

function verdictOf({ ok, mode, against, checked, failed }: VerifyAnswer): string {
  const all = counted(checked, mode === 'tools' ? 'call' : 'payload');
  const contract = mode === 'producers' ? `what ${against} declares` : against;
  if (ok) return `${all} ${checked === 1 ? 'fits' : 'fit'} ${contract}.`;
  if (failed > 0) return `${digits(failed)} of ${all} ${failed === 1 ? 'does' : 'do'} not fit ${contract}.`;
  return checked === 0 ? 'Nothing was checked.' : `Not all of the input could be checked against ${contract}.`;
}

export function verifyText(answer: VerifyAnswer, style: Style, dryRun: boolean = false): string {
  const sound = answer.producers?.filter(({ ok }) => ok) ?? [];
  return page(
    problemsSection(style, answer),
    bullets(
      style,
      'Producers',
      sound.map(({ name, emits }) => `${name} emits ${emits} as declared`),
    ),
    writtenSection(style, answer.written, dryRun),
    mark(style, answer.ok, safe(verdictOf(answer))),
  );
}
