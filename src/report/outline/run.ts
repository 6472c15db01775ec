import type { Finding } from '../../evidence/finding.js';
import type { GateAnswer } from '../../gate/answer.js';
import { stringify } from '../../json/stringify.js';
import { counted, list } from '../../problems/words.js';
import type { CellResult, Check, RunAnswer } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import type { ProducerResult } from '../../verify/answer.js';
import type { JunitCase, JunitSuite } from '../junit-xml.js';
import { cellName, checkName, rerunCommand, WANTED } from '../wording.js';
import type { Card, Exhibit } from './blocks.js';
import { type Block, code, explained, listed, type Section, type Status, span, toneOf } from './blocks.js';
import { withElsewhere } from './elsewhere.js';
import { caveatsOf, isUnverified } from './grid.js';
import { describeOrder, planSection } from './plan.js';
import { promptChange } from './prompt-change.js';
import { promptsSection } from './prompts.js';
import {
  evidenceResult,
  failure,
  findingCards,
  findingCase,
  firstChecks,
  type SourceOutline,
  skipped,
} from './source.js';

/** How many failures of a cell quote their payload and readings in JUnit. Each may be megabytes to build. */
const MOST_QUOTED = 100;

/** The verdict on a matrix that has no consumers. */
function producersSentence({ ok, producers }: RunAnswer): string {
  const sound = producers.filter((producer) => producer.ok).length;
  const share = `${sound} of ${counted(producers.length, 'producer')} ${sound === 1 || producers.length === 1 ? 'holds' : 'hold'}`;
  const all = producers.length === 1 ? 'The producer holds' : `All ${producers.length} producers hold`;
  const checked = producers.reduce((sum, producer) => sum + producer.checked, 0);
  return `${ok ? all : share} (${counted(checked, 'payload')}).`;
}

/** A run whose model checks have no recorded answers fails nothing, but must not be headed "Holds". */
function headUnverified({ ok, cells }: RunAnswer): Status | undefined {
  const checks = cells.flatMap((cell) => cell.checks);
  if (!ok || !checks.some(isUnverified)) return undefined;
  const hasAnswers = checks.some(({ model }) => model !== undefined && model.samples > 0);
  return { as: 'warn', text: hasAnswers ? 'Partly unverified' : 'Unverified' };
}

function sentenceOf({ ok, cells, findings }: RunAnswer): string {
  const all = cells.flatMap((cell) => cell.checks);
  // Waived and unverified checks pass, so a verdict in favour must itself say that they are no evidence.
  const checks = [counted(all.length, 'check'), ...caveatsOf(ok ? all : all.filter(isUnverified))].join(', ');
  if (ok && all.some(isUnverified)) {
    return `No check fails (${checks}), but model prompts lack recorded answers. Run "fourcell soak" to record them.`;
  }
  if (ok) return `${cells.length === 1 ? 'The cell holds' : `All ${cells.length} cells hold`} (${checks}).`;
  const holding = cells.filter(({ holds }) => holds).length;
  const share = `${holding} of ${counted(cells.length, 'cell')} ${holding === 1 || cells.length === 1 ? 'holds' : 'hold'}`;
  return `${share} (${checks}), with ${counted(findings.length, 'finding')}.`;
}

/** What would happen to a cross cell that only a bridge, or being kept apart, saves from a failure. */
function unbridged({ claim, bareReason, bare, structure, holds }: CellResult): string[] {
  const agree = bare === 'wrong' && structure && structure.verdict !== 'breaks';
  const bridged = claim === 'adapter' || claim === 'dual-field';
  if (!bareReason || !(agree || (bridged && holds))) return [];
  return [agree ? `${bareReason}. The schemas agree and the meaning does not` : bareReason];
}

/** A finding quotes only the first scenario that shows it, and a folder of examples may hold many more. */
function failingScenarios(cell: CellResult): string[] {
  const names = [...new Set(cell.checks.filter(isFailing).map(({ scenario }) => scenario))];
  return names.length > 1 ? [`${cellName(cell)}: ${list(names, 'and', 10)}`] : [];
}

/** The grid and the findings of code, and apart from them those of models. */
function cellSections(run: RunAnswer): Section[] {
  const [{ versions, cells, findings }, checks] = [run, firstChecks(run)];
  const models = new Set(cells.filter(({ kind }) => kind === 'behavioural').map(({ build }) => build));
  const grid = (kind: CellResult['kind']): Block[] => {
    const items = cells.filter((cell) => cell.kind === kind);
    const bare = listed('Bare: what happens with no adapter and no dual fields', items.flatMap(unbridged));
    return [{ kind: 'grid', versions, items }, bare];
  };
  const groupOf = ({ cells, code }: Finding): string =>
    cells.length === 0 || !cells.every(({ build }) => models.has(build)) ? 'code' : code === 'noisy' ? code : 'model';
  const cards = (group: 'code' | 'model' | 'noisy', causes: string): Block => {
    const chosen = findings.filter((finding) => groupOf(finding) === group);
    return { ...findingCards(chosen, 'check', checks), causes };
  };
  const title = 'Noise: the model disagrees with itself';
  const noise = { ...cards('noisy', title), title };
  return [
    {
      id: 'grid',
      title: models.size > 0 ? 'Structure: what code reads' : 'The matrix',
      evident: models.size === 0,
      about:
        'Each cell is one build of a consumer, run on one version of the payload. It holds if the build does as the project claims: it reads the same meaning, or refuses where it should.',
      blocks: grid('structural'),
    },
    {
      id: 'behaviour',
      title: 'Behaviour: what models answer',
      about:
        'A key that code ignores can still sway a model. These cells are judged by recorded answers. A prompt that has none is unverified, which is no evidence of stable behaviour.',
      blocks: grid('behavioural'),
    },
    { id: 'findings', title: 'Findings', evident: true, blocks: [cards('code', 'From the fixtures')] },
    {
      id: 'scenarios',
      title: 'Scenarios that fail',
      blocks: [{ kind: 'list', items: cells.flatMap(failingScenarios) }],
    },
    {
      id: 'model-findings',
      title: 'Behavioural findings',
      evident: true,
      blocks: [cards('model', 'From what models answer'), noise],
    },
  ];
}

function checksSection({ versions, cells }: RunAnswer): Section {
  const about =
    'A fixture is one test payload. Open a cell for its fixtures, and a fixture for what the build made of it.';
  const blocks: Block[] = [{ kind: 'checks', versions, items: cells }];
  return { id: 'checks', title: 'Cells and fixtures', about, blocks, brief: [] };
}

export function producersSection(producers: readonly ProducerResult[]): Section {
  const items = producers.map(({ name, emits, ok, checked, problems }) => {
    const result = ok ? 'as declared' : counted(problems.length, 'problem');
    return [code(name), emits, span(toneOf(ok), `${result} in ${counted(checked, 'payload')}`)];
  });
  const sound = producers.filter(({ ok }) => ok).map(({ name, emits }) => `${name} emits ${emits} as declared`);
  return {
    id: 'producers',
    title: 'Producers',
    about: 'The real programs that emit the payload, each run and checked against its version.',
    blocks: [{ kind: 'table', head: ['Producer', 'Emits', 'Result'], items }],
    brief: [{ kind: 'list', items: sound }],
  };
}

function fieldsSection({ fields }: RunAnswer): Section {
  const items = fields.map(({ name, dependents }) => [code(name), list(dependents) || span('warn', 'no build')]);
  const about = 'A build depends on a field if its reading changes when only that field does.';
  const blocks: Block[] = [{ kind: 'table', head: ['Field', 'Builds that depend on it'], items }];
  return { id: 'fields', title: 'Who depends on what', about, blocks, brief: [] };
}

function schemasSection({ versions }: RunAnswer): Section {
  const items = versions.flatMap(({ name, schema, fingerprint }) =>
    fingerprint === null ? [] : [[name, code(schema ?? ''), code(fingerprint)]],
  );
  const blocks: Block[] = [{ kind: 'table', head: ['Version', 'Schema', 'SHA-256'], items }];
  return { id: 'schemas', title: 'Schema fingerprints', blocks, brief: [] };
}

function checkResult(check: Check, quoted: boolean): JunitCase['result'] {
  if (!check.required) return skipped(`not required: ${check.problem?.message ?? check.outcome}`);
  if (!check.ok) return evidenceResult(check, quoted, rerunCommand(check.id));
  return check.outcome === 'unverified' ? skipped(`unverified: ${check.problem?.message ?? 'no answer'}`) : undefined;
}

function suitesOf(run: RunAnswer): JunitSuite[] {
  const cells = run.cells.map((cell) => {
    const [name, quoted] = [cellName(cell), new Set(cell.checks.filter(isFailing).slice(0, MOST_QUOTED))];
    const cases = cell.checks.map((check) => ({
      name: `${name}: ${checkName(check, cell, run.versions)}`,
      result: checkResult(check, quoted.has(check)),
    }));
    return { name, cases };
  });
  const producers = run.producers.map(({ name, emits, ok, problems }) => {
    const [first = 'it printed no payload', ...others] = problems.slice(0, 20).map(({ message }) => message);
    return { name: `producer ${name} emits ${emits}`, result: ok ? undefined : failure('producer', first, others) };
  });
  // A finding with a count is about checks or a producer, which have their cases.
  const others = run.findings.filter(({ count, code }) => count === 0 && code !== 'producer');
  const matrix = others.map((finding) => findingCase('matrix', finding, 'check'));
  return [...cells, { name: 'producers', cases: producers }, { name: 'matrix', cases: matrix }];
}

/** One check, with nothing cut. */
function oneCheckOutline(run: RunAnswer): SourceOutline {
  const [cell] = run.cells as [CellResult];
  const [check] = cell.checks as [Check];
  const { problem, outcome, required, waived, adapters, waiver, message, wanted } = check;
  const whole = { Payload: check.payload, Expected: wanted ? undefined : check.expected, Read: check.actual };
  const exhibits = Object.entries(whole).flatMap(([label, json]): Exhibit[] =>
    json === undefined ? [] : [{ label, text: stringify(json, 2), language: 'text' }],
  );
  if (check.model?.diff) exhibits.push(promptChange(check.model.diff));
  if (check.model) exhibits.push({ label: 'Shown to the model', text: check.model.text, language: 'text' });
  if (waiver) exhibits.push({ label: 'To accept it instead, add under waivers', text: waiver, language: 'yaml' });
  const lines = [
    ...adapters.map(
      ({ name, lossy }) => `Through ${name}${lossy.length > 0 ? `, which recorded: ${lossy.join('; ')}` : ''}.`,
    ),
    ...(wanted ? [`Expected: ${WANTED[wanted]}.`] : []),
    ...(message === undefined ? [] : [`It said: ${message}`]),
    ...(problem ? [span('advice', problem.hint)] : []),
  ];
  const standing = check.ok
    ? 'passes'
    : waived
      ? 'fails, and is waived'
      : required
        ? 'fails'
        : 'fails, but is not required';
  const card: Card = {
    tone: check.ok ? 'good' : run.ok ? 'warn' : 'bad',
    title: problem?.message ?? outcome,
    lines,
    readings: check,
    exhibits,
    footer: problem ? [explained(problem.code)] : [],
  };
  return {
    title: `${cellName(cell)}, ${checkName(check, cell, run.versions)}`,
    sentence: `The check ${standing}.`,
    noun: 'check',
    sections: [{ blocks: [{ kind: 'cards', items: [card] }] }],
    suites: () => suitesOf(run),
  };
}

export function runOutline(run: RunAnswer, gate: GateAnswer | undefined): SourceOutline {
  if (run.only !== undefined) return oneCheckOutline(run);
  const renames = run.plan.aliases.flatMap((alias) =>
    alias.new === null ? [] : `\`${alias.old}\` becomes \`${alias.new}\` in ${alias.version}`,
  );
  const plan = gate ? planSection(gate.plan) : { ...planSection(run.plan), brief: [] };
  const shown = gate ? { ...run, cells: run.cells.map((cell) => withElsewhere(cell, gate)) } : run;
  return {
    title: run.name,
    sentence: run.cells.length > 0 ? sentenceOf(run) : producersSentence(run),
    heading: headUnverified(run),
    order: describeOrder(gate?.plan ?? run.plan),
    noun: 'check',
    about: renames.length > 0 ? `In this migration ${list(renames, 'and', 3)}. ` : '',
    sections: [...cellSections(shown), promptsSection(run), checksSection(shown), producersSection(run.producers)],
    appendix: [fieldsSection(run), plan, schemasSection(run)],
    suites: () => suitesOf(run),
  };
}
