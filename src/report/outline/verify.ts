// The outline of `verify`: each kind of problem with the places where it was found, and the producers.
import { formatCount, formatList, formatNumber } from '../../problems/words.js';
import type { ContractProblem, VerifyAnswer } from '../../verify/answer.js';
import { type Card, type Outline, type Section, span, text, toneForResult } from './blocks.js';
import { makeProducerSection } from './run.js';

const MOST_SHOWN = 20;

const describePlace = ({ source, line }: ContractProblem): string =>
  line === undefined ? `${source}` : `${source}:${line}`;

/** Each message once, with the places where it applies. */
function makeProblemSections({ problems, omitted }: VerifyAnswer): Section[] {
  const groups = new Map<string, ContractProblem[]>();
  for (const problem of problems) {
    const { tool, code, message } = problem;
    const title = tool === undefined || code === 'unknown-tool' ? message : `${tool}: ${message}`;
    groups.set(title, [...(groups.get(title) ?? []), problem]);
  }
  const shown = [...groups].slice(0, MOST_SHOWN);
  const items = shown.map(([title, group]): Card => {
    const hint = group.find((problem) => problem.hint)?.hint;
    const places = span('detail', formatList([...new Set(group.map(describePlace))], 'and', 3));
    return { tone: 'bad', title, lines: hint ? [places, hint] : [places] };
  });
  const rest = problems.length + omitted - shown.reduce((sum, [, group]) => sum + group.length, 0);
  const more = text(rest > 0 && `${formatCount(rest, 'more problem')}: see --out.`);
  return [{ blocks: [{ kind: 'cards', items }] }, { blocks: [more] }];
}

function summariseVerification({ ok, mode, against, checked, failed }: VerifyAnswer): string {
  const all = formatCount(checked, mode === 'tools' ? 'call' : 'payload');
  const contract = mode === 'producers' ? `what ${against} declares` : against;
  if (ok) return `${all} ${checked === 1 ? 'fits' : 'fit'} ${contract}.`;
  if (failed > 0) return `${formatNumber(failed)} of ${all} ${failed === 1 ? 'does' : 'do'} not fit ${contract}.`;
  return checked === 0 ? 'Nothing was checked.' : `Not all of the input could be checked against ${contract}.`;
}

export function outlineVerify(answer: VerifyAnswer): Outline {
  const { ok, against, producers = [], written } = answer;
  const sections = [...makeProblemSections(answer), makeProducerSection(producers)];
  return {
    name: against,
    sections,
    written,
    verdict: { tone: toneForResult(ok), sentence: summariseVerification(answer) },
  };
}
