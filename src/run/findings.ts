import type { Finding } from '../evidence/finding.js';
import { waiverFor } from '../evidence/waivers.js';
import type { Problem } from '../problems/catalogue.js';
import { list } from '../problems/words.js';
import type { ProducerResult } from '../verify/answer.js';
import type { CellResult, Check } from './answer.js';

export interface CheckInCell {
  cell: CellResult;
  check: Check;
}

export function isFailing({ required, ok, waived }: Check): boolean {
  return required && !ok && !waived;
}

/** Failing checks by their cause. Where `base` is misread, the fixtures made from it fail with it and add nothing. */
export function byCause(failing: readonly CheckInCell[]): CheckInCell[][] {
  const groups = new Map<string, CheckInCell[]>();
  const bases = new Map<CellResult, Map<string, string>>();
  for (const located of failing) {
    const { cell, check } = located;
    const { fixture, field, scenario } = check;
    const code = check.problem?.code;
    const inCell = bases.get(cell) ?? new Map<string, string>();
    const family = fixture === 'null' ? 'missing' : fixture;
    const who = check.problem?.message.startsWith('adapter ') ? check.adapters.at(-1)?.name : cell.build;
    const own =
      code === 'no-reference'
        ? [code, cell.build.split('@')[0], scenario]
        : [code, who, family, field, fixture === 'base' || fixture === 'valid' ? cell.version : null];
    const key = (code !== 'error' && inCell.get(scenario)) || JSON.stringify(own);
    if (fixture === 'base' && code !== 'invalid-output' && code !== 'noisy') bases.set(cell, inCell.set(scenario, key));
    const group = groups.get(key) ?? [];
    group.push(located);
    groups.set(key, group);
  }
  return [...groups.values()];
}

/** The first check's sentence, widened if the group holds both `missing` and `null`. */
export function messageOf(group: readonly CheckInCell[]): string {
  const { fixture, problem } = (group[0] as CheckInCell).check;
  const both = fixture === 'missing' && group.some(({ check }) => check.fixture === 'null');
  return both
    ? (problem as Problem).message.replace('` is missing', '` is missing or null')
    : (problem as Problem).message;
}

function checkFindings(cells: readonly CellResult[]): Finding[] {
  const failing = cells.flatMap((cell) => cell.checks.filter(isFailing).map((check) => ({ cell, check })));
  return byCause(failing).map((group) => {
    const { cell, check } = group[0] as CheckInCell;
    const { code, hint } = check.problem as Problem;
    const involved = [...new Set(group.map((located) => located.cell))].map(({ build, version }) => ({
      build,
      version,
    }));
    const waiver = waiverFor(group.map(({ cell: { build, version }, check }) => ({ build, version, ...check })));
    return { code, message: messageOf(group), hint, cells: involved, count: group.length, line: cell.line, waiver };
  });
}

function cellFinding({ build, version, claim, checks, bare, bareReason, line }: CellResult): Finding[] {
  const about = { cells: [{ build, version }], count: 0, line };
  if (checks.length === 0) {
    const message = `${build} was not tested on ${version}: no scenario has a ${version} payload`;
    return [{ code: 'untested', message, hint: `Add a scenario that ${version} can express.`, ...about }];
  }
  if (claim !== 'undeclared') return [];
  const message = `${build} has no claim for ${version}. As things stand, ${bareReason ?? 'it reads that version rightly'}`;
  const claims = bare === 'preserved' ? 'direct' : list(['adapter', 'dual-field', 'reject', 'cutover'], 'or');
  return [{ code: 'undeclared', message, hint: `Under the build's handles, claim ${version} as ${claims}.`, ...about }];
}

function producerFinding({ name, emits, line, problems, ok }: ProducerResult): Finding[] {
  if (ok) return [];
  const said = [...new Set(problems.map(({ message }) => message))];
  const message = `producer ${name} does not emit ${emits} as declared: ${list(said, 'and', 5) || 'it printed no payload'}`;
  const hint =
    problems.find((problem) => problem.hint)?.hint ?? 'Correct the producer, or what the matrix file says of it.';
  return [{ code: 'producer', message, hint, cells: [], count: problems.length, line }];
}

export function findingsOf(cells: readonly CellResult[], producers: readonly ProducerResult[]): Finding[] {
  return [...checkFindings(cells), ...cells.flatMap(cellFinding), ...producers.flatMap(producerFinding)];
}
