// The outline of `run`: the grid, the findings, each cell's checks, the producers, and a test case for each check.

import { sumBy } from '../../../base/collections.js';
import { stringify } from '../../../base/json/text.js';
import { formatCount, formatList } from '../../../base/problems/words.js';
import type { GateAnswer } from '../../../commands/gate/answer.js';
import type { CellResult, Check, RunAnswer } from '../../../commands/run/answer.js';
import { isFailing } from '../../../commands/run/findings.js';
import type { ProducerResult } from '../../../commands/verify/tally.js';
import type { Finding } from '../../../engine/evidence/finding.js';
import type { Block, DescribedCell, Exhibit, Section, Status, TestCase, TestSuite } from './blocks.js';
import { code, list, quote, span, toneForResult } from './blocks.js';
import {
  createRunCardMaker,
  formatCellName,
  formatCheckName,
  makeCheckCard,
  makeFailure,
  makeFindingBlocks,
  makeFindingCase,
  makeFindingSection,
  type SourceOutline,
} from './cards.js';
import { countCaveats, describeCell, describeOrder, isUnverified, makePlanSection, tabulateCells } from './grid.js';
import { makePromptSection, quotePromptChange } from './prompts.js';
import { quoteDifferingCalls, quoteReadings } from './readings.js';

/** How many failing test cases of a cell quote their payload and readings. Each may take megabytes to build. */
const MOST_QUOTED_CHECKS = 100;

/** `The cell holds`, `All 4 cells hold`, or if the run failed, `2 of 4 cells hold`. */
function describeHolding(ok: boolean, holding: number, total: number, noun: string): string {
  if (ok) return total === 1 ? `The ${noun} holds` : `All ${total} ${noun}s hold`;
  return `${holding} of ${formatCount(total, noun)} ${holding === 1 || total === 1 ? 'holds' : 'hold'}`;
}

/** The verdict on a matrix that has no consumers. */
function summariseProducers({ ok, producers }: RunAnswer): string {
  const holding = producers.filter((producer) => producer.ok).length;
  const payloads = sumBy(producers, ({ checked }) => checked);
  return `${describeHolding(ok, holding, producers.length, 'producer')} (${formatCount(payloads, 'payload')}).`;
}

function summariseCells({ ok, cells, findings }: RunAnswer): string {
  const checks = cells.flatMap((cell) => cell.checks);
  // Waived and unverified checks fail nothing, so a passing verdict must say how many there are.
  const caveats = countCaveats(ok ? checks : checks.filter(isUnverified));
  const counts = [formatCount(checks.length, 'check'), ...caveats].join(', ');
  if (ok && checks.some(isUnverified)) {
    return `No check fails (${counts}), but model prompts lack recorded answers. Run "fourcell soak" to record them.`;
  }
  const holding = describeHolding(ok, cells.filter(({ holds }) => holds).length, cells.length, 'cell');
  return ok ? `${holding} (${counts}).` : `${holding} (${counts}), with ${formatCount(findings.length, 'finding')}.`;
}

/** A run whose model checks have no recorded answers fails nothing, but must not be headed "Holds". */
function makeUnverifiedHeading({ ok, cells }: RunAnswer): Status | undefined {
  const checks = cells.flatMap((cell) => cell.checks);
  if (!ok || !checks.some(isUnverified)) return undefined;
  const hasAnswers = checks.some(({ model }) => model !== undefined && model.samples > 0);
  return { as: 'warn', text: hasAnswers ? 'Partly unverified' : 'Unverified' };
}

/** How a cell would fail "bare", that is, with no adapter and no dual fields. Empty if a finding already says so. */
function describeBareFailure({ claim, bareReason, bare, structure, holds }: CellResult): string[] {
  if (!bareReason) return [];
  if (bare === 'wrong' && structure && structure.verdict !== 'breaks') {
    return [`${bareReason}. The schemas agree and the meaning does not`];
  }
  return holds && (claim === 'adapter' || claim === 'dual-field') ? [bareReason] : [];
}

/** Names a cell's failing scenarios, if there are several. A finding quotes only the first that shows it. */
function listFailingScenarios(cell: CellResult): string[] {
  const names = [...new Set(cell.checks.filter(isFailing).map(({ scenario }) => scenario))];
  return names.length > 1 ? [`${formatCellName(cell)}: ${formatList(names, 'and', 10)}`] : [];
}

/** One grid for the builds that are code, and one for those that are models. */
function makeGridSections(cells: DescribedCell[], versions: RunAnswer['versions']): Section[] {
  const makeGrid = (kind: CellResult['kind']): Block[] => {
    const items = cells.filter(({ cell }) => cell.kind === kind);
    const bare = items.flatMap(({ cell }) => describeBareFailure(cell));
    const title = 'Bare: what happens with no adapter and no dual fields';
    return [tabulateCells(items, versions), list(bare, { title })];
  };
  const hasModels = cells.some(({ cell }) => cell.kind === 'behavioural');
  return [
    {
      id: 'grid',
      title: hasModels ? 'Structure: what code reads' : 'The matrix',
      hideTitleInTerminal: !hasModels,
      about:
        'Each cell is one build of a consumer, run on one version of the payload. It holds if the build does as the project claims: it reads the same meaning, or refuses where it should.',
      blocks: makeGrid('structural'),
    },
    {
      id: 'behaviour',
      title: 'Behaviour: what models answer',
      about:
        'A key that code ignores can still sway a model. These cells are judged by recorded answers. A prompt that has none is unverified, which is no evidence of stable behaviour.',
      blocks: makeGrid('behavioural'),
    },
  ];
}

/** The findings about code, and apart from them those about models. */
function listFindings(run: RunAnswer): Block[] {
  const models = new Set(run.cells.filter(({ kind }) => kind === 'behavioural').map(({ build }) => build));
  const isAboutModel = ({ cells }: Finding): boolean =>
    cells.length > 0 && cells.every(({ build }) => models.has(build));
  const aboutCode = run.findings.filter((finding) => !isAboutModel(finding));
  const aboutModels = run.findings.filter((finding) => isAboutModel(finding) && finding.code !== 'noisy');
  const noise = run.findings.filter((finding) => isAboutModel(finding) && finding.code === 'noisy');
  const makeCard = createRunCardMaker(run);
  return [
    ...makeFindingBlocks(aboutCode, makeCard),
    ...makeFindingBlocks(aboutModels, makeCard, 'Behavioural findings'),
    ...makeFindingBlocks(noise, makeCard, 'Noise: the model disagrees with itself'),
  ];
}

function makeCheckSection(items: DescribedCell[], versions: RunAnswer['versions']): Section {
  const about =
    'A fixture is one test payload. Open a cell for its fixtures, and a fixture for what the build made of it.';
  const blocks: Block[] = [{ kind: 'cells', noun: 'cell', versions, items }];
  return { id: 'checks', title: 'Cells and fixtures', about, only: 'pages', blocks };
}

export function makeProducerSection(producers: readonly ProducerResult[]): Section {
  const items = producers.map(({ name, emits, ok, checked, problems }) => {
    const result = ok ? 'as declared' : formatCount(problems.length, 'problem');
    return [code(name), emits, span(toneForResult(ok), `${result} in ${formatCount(checked, 'payload')}`)];
  });
  const about = 'The real programs that emit the payload, each run and checked against its version.';
  const blocks: Block[] = [{ kind: 'table', head: ['Producer', 'Emits', 'Result'], items }];
  return { id: 'producers', title: 'Producers', about, blocks };
}

function makeFieldSection({ fields }: RunAnswer): Section {
  const items = fields.map(({ name, dependents }) => [code(name), formatList(dependents) || span('warn', 'no build')]);
  const about = 'A build depends on a field if its reading changes when only that field does.';
  const blocks: Block[] = [{ kind: 'table', head: ['Field', 'Builds that depend on it'], items }];
  return { id: 'fields', title: 'Who depends on what', about, only: 'pages', blocks };
}

function makeSchemaSection({ versions }: RunAnswer): Section {
  const items = versions.flatMap(({ name, schema, fingerprint }) =>
    fingerprint === null ? [] : [[name, code(schema ?? ''), code(fingerprint)]],
  );
  const blocks: Block[] = [{ kind: 'table', head: ['Version', 'Schema', 'SHA-256'], items }];
  return { id: 'schemas', title: 'Schema fingerprints', only: 'pages', blocks };
}

const quoteCheck = (check: Check): Block[] => [quote({ label: 'Payload', json: check.payload }), quoteReadings(check)];

function makeCellSuite(cell: CellResult, { versions }: RunAnswer): TestSuite {
  const quoted = new Set(cell.checks.filter(isFailing).slice(0, MOST_QUOTED_CHECKS));
  const cases = cell.checks.map((check): TestCase => {
    const { required, ok, waived, problem, outcome } = check;
    const name = `${formatCellName(cell)}: ${formatCheckName(check, cell, versions)}`;
    if (!required) return { name, skip: `not required: ${problem?.message ?? outcome}` };
    if (ok) return isUnverified(check) ? { name, skip: `unverified: ${problem?.message ?? 'no answer'}` } : { name };
    if (waived) return { name, skip: `waived: ${problem?.message ?? outcome}` };
    const card = makeCheckCard(check, quoted.has(check) ? quoteCheck(check) : []);
    return { name, line: cell.line, failure: { ...card, type: problem?.code ?? outcome } };
  });
  return { name: formatCellName(cell), cases };
}

function makeProducerCase({ name, emits, line, ok, problems }: ProducerResult): TestCase {
  const [first = 'it printed no payload', ...others] = problems.slice(0, 20).map(({ message }) => message);
  const failure = ok ? undefined : makeFailure('producer', first, others);
  return { name: `producer ${name} emits ${emits}`, line, failure };
}

function makeRunSuites(run: RunAnswer): TestSuite[] {
  // A finding with a count is about checks or a producer, and those have their cases already.
  const otherFindings = run.findings.filter(({ count, code }) => count === 0 && code !== 'producer');
  return [
    ...run.cells.map((cell) => makeCellSuite(cell, run)),
    { name: 'producers', cases: run.producers.map(makeProducerCase) },
    { name: 'matrix', cases: otherFindings.map((finding) => makeFindingCase('matrix', finding, 'check')) },
  ];
}

/** The terminal cuts JSON, but not text. */
function keepWhole(exhibit: Exhibit): Exhibit {
  return exhibit.json === undefined ? exhibit : { ...exhibit, text: stringify(exhibit.json, 2) };
}

function summariseCheck({ ok, waived, required }: Check): string {
  if (ok) return 'The check passes.';
  if (waived) return 'The check fails, and is waived.';
  return required ? 'The check fails.' : 'The check fails, but is not required.';
}

/** For `run --check`: everything about one check. */
function outlineOneCheck(run: RunAnswer): SourceOutline {
  const [cell] = run.cells as [CellResult];
  const [check] = cell.checks as [Check];
  const { model } = check;
  const values = quoteCheck(check).flatMap(({ items }) => items as Exhibit[]);
  const quoted = [...quoteDifferingCalls(check), quote(...values.map(keepWhole))];
  if (model?.diff) quoted.push(quotePromptChange(model.diff));
  if (model) quoted.push(quote({ label: 'Shown to the model', text: model.text }));
  const card = makeCheckCard(check, quoted);
  card.tone = !check.ok && run.ok ? 'warn' : toneForResult(check.ok);
  return {
    title: `${formatCellName(cell)}, ${formatCheckName(check, cell, run.versions)}`,
    sentence: summariseCheck(check),
    sections: [{ blocks: [{ kind: 'cards', items: [card] }] }],
    suites: () => makeRunSuites(run),
  };
}

export function outlineRun(run: RunAnswer, gate: GateAnswer | undefined): SourceOutline {
  if (run.only !== undefined) return outlineOneCheck(run);
  const renames = run.plan.aliases
    .filter((alias) => alias.new !== null)
    .map((alias) => `\`${alias.old}\` becomes \`${alias.new}\` in ${alias.version}`);
  const { plan } = gate ?? run;
  const cells = run.cells.map((cell) => describeCell(cell, gate));
  return {
    title: run.name,
    sentence: run.cells.length > 0 ? summariseCells(run) : summariseProducers(run),
    heading: makeUnverifiedHeading(run),
    order: describeOrder(plan),
    about: renames.length > 0 ? `In this migration ${formatList(renames, 'and', 3)}. ` : '',
    sections: [
      ...makeGridSections(cells, run.versions),
      makeFindingSection(listFindings(run)),
      { id: 'scenarios', title: 'Scenarios that fail', blocks: [list(run.cells.flatMap(listFailingScenarios))] },
      makePromptSection(run),
      makeCheckSection(cells, run.versions),
      makeProducerSection(run.producers),
    ],
    appendix: [
      makeFieldSection(run),
      { ...makePlanSection(plan), only: gate ? undefined : 'pages' },
      makeSchemaSection(run),
    ],
    suites: () => makeRunSuites(run),
  };
}
