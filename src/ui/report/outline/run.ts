// The outline of `run`: the grid, the findings, each cell's checks, the producers, and a test case for each check.

import { sumBy } from '../../../base/collections.js';
import { stringify } from '../../../base/json/text.js';
import { formatCount, formatList } from '../../../base/problems/words.js';
import type { GateAnswer } from '../../../commands/gate/answer.js';
import type { CellResult, Check, RunAnswer } from '../../../commands/run/answer.js';
import { isFailing } from '../../../commands/run/findings.js';
import type { ProducerResult } from '../../../commands/verify/tally.js';
import type { Finding } from '../../../engine/evidence/finding.js';
import {
  type Block,
  type BlockOptions,
  type Card,
  code,
  EXPECTED_REFUSALS,
  type Exhibit,
  formatCellName,
  formatCheckName,
  formatRerunCommand,
  makeExplainSpan,
  makeListBlock,
  type Section,
  type Span,
  type Status,
  span,
  type TestResult,
  type TestSuite,
  toneForResult,
} from './blocks.js';
import { addOtherResults, countCaveats, isUnverified } from './grid.js';
import { describeOrder, makePlanSection } from './plan.js';
import { makePromptSection, quotePromptChange } from './prompts.js';
import {
  makeFailure,
  makeFailureResult,
  makeFindingBlocks,
  makeFindingCard,
  makeFindingCase,
  makeSkip,
  mapFirstFailingChecks,
  quoteEvidence,
  quoteWaiver,
  type SourceOutline,
  WAIVER_LABEL,
} from './source.js';

/** How many failing test cases of a cell quote their payload and readings. Each may take megabytes to build. */
const MAX_QUOTED_CHECKS = 100;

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
function makeGridSections({ versions, cells }: RunAnswer): Section[] {
  const makeGrid = (kind: CellResult['kind']): Block[] => {
    const items = cells.filter((cell) => cell.kind === kind);
    const bare = makeListBlock(
      'Bare: what happens with no adapter and no dual fields',
      items.flatMap(describeBareFailure),
    );
    return [{ kind: 'grid', versions, items }, bare];
  };
  const hasModels = cells.some(({ kind }) => kind === 'behavioural');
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
function makeFindingSections(run: RunAnswer): Section[] {
  const checks = mapFirstFailingChecks(run);
  const models = new Set(run.cells.filter(({ kind }) => kind === 'behavioural').map(({ build }) => build));
  const isAboutModel = ({ cells }: Finding): boolean =>
    cells.length > 0 && cells.every(({ build }) => models.has(build));
  const makeBlocks = (heading: BlockOptions, isIncluded: (finding: Finding) => boolean): Block[] =>
    makeFindingBlocks(
      run.findings.filter(isIncluded),
      (finding) => makeFindingCard(finding, 'check', checks.get(finding.id)),
      heading,
    );
  const noiseTitle = 'Noise: the model disagrees with itself';
  const codeFindings = makeBlocks({ titleInGate: 'From the fixtures' }, (finding) => !isAboutModel(finding));
  const modelFindings = makeBlocks(
    { titleInGate: 'From what models answer' },
    (finding) => isAboutModel(finding) && finding.code !== 'noisy',
  );
  const noise = makeBlocks(
    { title: noiseTitle, titleInGate: noiseTitle },
    (finding) => isAboutModel(finding) && finding.code === 'noisy',
  );
  const scenarios: Block = { kind: 'list', items: run.cells.flatMap(listFailingScenarios) };
  return [
    { id: 'findings', title: 'Findings', hideTitleInTerminal: true, blocks: codeFindings },
    { id: 'scenarios', title: 'Scenarios that fail', blocks: [scenarios] },
    {
      id: 'model-findings',
      title: 'Behavioural findings',
      hideTitleInTerminal: true,
      blocks: [...modelFindings, ...noise],
    },
  ];
}

function makeCheckSection({ versions, cells }: RunAnswer): Section {
  const about =
    'A fixture is one test payload. Open a cell for its fixtures, and a fixture for what the build made of it.';
  const blocks: Block[] = [{ kind: 'checks', versions, items: cells }];
  return { id: 'checks', title: 'Cells and fixtures', about, blocks, terminalBlocks: [] };
}

export function makeProducerSection(producers: readonly ProducerResult[]): Section {
  const rows = producers.map(({ name, emits, ok, checked, problems }) => {
    const result = ok ? 'as declared' : formatCount(problems.length, 'problem');
    return [code(name), emits, span(toneForResult(ok), `${result} in ${formatCount(checked, 'payload')}`)];
  });
  const passing = producers.filter(({ ok }) => ok).map(({ name, emits }) => `${name} emits ${emits} as declared`);
  return {
    id: 'producers',
    title: 'Producers',
    about: 'The real programs that emit the payload, each run and checked against its version.',
    blocks: [{ kind: 'table', head: ['Producer', 'Emits', 'Result'], items: rows }],
    terminalBlocks: [{ kind: 'list', items: passing }],
  };
}

function makeFieldSection({ fields }: RunAnswer): Section {
  const items = fields.map(({ name, dependents }) => [code(name), formatList(dependents) || span('warn', 'no build')]);
  const about = 'A build depends on a field if its reading changes when only that field does.';
  const blocks: Block[] = [{ kind: 'table', head: ['Field', 'Builds that depend on it'], items }];
  return { id: 'fields', title: 'Who depends on what', about, blocks, terminalBlocks: [] };
}

function makeSchemaSection({ versions }: RunAnswer): Section {
  const items = versions.flatMap(({ name, schema, fingerprint }) =>
    fingerprint === null ? [] : [[name, code(schema ?? ''), code(fingerprint)]],
  );
  const blocks: Block[] = [{ kind: 'table', head: ['Version', 'Schema', 'SHA-256'], items }];
  return { id: 'schemas', title: 'Schema fingerprints', blocks, terminalBlocks: [] };
}

function makeCheckResult(check: Check, isQuoted: boolean): TestResult | undefined {
  if (!check.required) return makeSkip(check.problem?.message ?? check.outcome, 'not required');
  if (check.ok) return isUnverified(check) ? makeSkip(check.problem?.message ?? 'no answer', 'unverified') : undefined;
  const details = isQuoted ? quoteEvidence(check) : [];
  if (check.waiver) details.push(`${WAIVER_LABEL}:`, `  ${check.waiver}`);
  return makeFailureResult(check, [...details, `Rerun: ${formatRerunCommand(check.id)}`]);
}

function makeCellSuite(cell: CellResult, { versions }: RunAnswer): TestSuite {
  const quoted = new Set(cell.checks.filter(isFailing).slice(0, MAX_QUOTED_CHECKS));
  const cases = cell.checks.map((check) => ({
    name: `${formatCellName(cell)}: ${formatCheckName(check, cell, versions)}`,
    line: cell.line,
    result: makeCheckResult(check, quoted.has(check)),
  }));
  return { name: formatCellName(cell), cases };
}

function makeRunSuites(run: RunAnswer): TestSuite[] {
  const producerCases = run.producers.map(({ name, emits, line, ok, problems }) => {
    const [first = 'it printed no payload', ...others] = problems.slice(0, 20).map(({ message }) => message);
    return {
      name: `producer ${name} emits ${emits}`,
      line,
      result: ok ? undefined : makeFailure('producer', first, others),
    };
  });
  // A finding with a count is about checks or a producer, and those have their cases already.
  const otherFindings = run.findings.filter(({ count, code }) => count === 0 && code !== 'producer');
  return [
    ...run.cells.map((cell) => makeCellSuite(cell, run)),
    { name: 'producers', cases: producerCases },
    { name: 'matrix', cases: otherFindings.map((finding) => makeFindingCase('matrix', finding, 'check')) },
  ];
}

/** Everything about one check. The values are quoted as text, so that the terminal does not cut them. */
function quoteWholeCheck({ payload, wanted, expected, actual, model, waiver }: Check): Exhibit[] {
  const values = { Payload: payload, Expected: wanted ? undefined : expected, Read: actual };
  const exhibits: Exhibit[] = [];
  for (const [label, value] of Object.entries(values)) {
    if (value !== undefined) exhibits.push({ label, text: stringify(value, 2), language: 'text' });
  }
  if (model?.diff) exhibits.push(quotePromptChange(model.diff));
  if (model) exhibits.push({ label: 'Shown to the model', text: model.text, language: 'text' });
  return [...exhibits, ...quoteWaiver(waiver)];
}

function summariseCheck({ ok, waived, required }: Check): string {
  if (ok) return 'The check passes.';
  if (waived) return 'The check fails, and is waived.';
  return required ? 'The check fails.' : 'The check fails, but is not required.';
}

/** For `run --check`. */
function outlineOneCheck(run: RunAnswer): SourceOutline {
  const [cell] = run.cells as [CellResult];
  const [check] = cell.checks as [Check];
  const { problem, adapters, message, wanted } = check;
  const lines: Span[] = adapters.map(({ name, lossy }) =>
    lossy.length > 0 ? `Through ${name}, which recorded: ${lossy.join('; ')}.` : `Through ${name}.`,
  );
  if (wanted) lines.push(`Expected: ${EXPECTED_REFUSALS[wanted]}.`);
  if (message !== undefined) lines.push(`It said: ${message}`);
  if (problem) lines.push(span('advice', problem.hint));
  const card: Card = {
    tone: !check.ok && run.ok ? 'warn' : toneForResult(check.ok),
    title: problem?.message ?? check.outcome,
    lines,
    readings: check,
    exhibits: quoteWholeCheck(check),
    footer: problem ? [makeExplainSpan(problem.code)] : [],
  };
  return {
    title: `${formatCellName(cell)}, ${formatCheckName(check, cell, run.versions)}`,
    sentence: summariseCheck(check),
    noun: 'check',
    sections: [{ blocks: [{ kind: 'cards', items: [card] }] }],
    suites: () => makeRunSuites(run),
  };
}

export function outlineRun(run: RunAnswer, gate: GateAnswer | undefined): SourceOutline {
  if (run.only !== undefined) return outlineOneCheck(run);
  const renames = run.plan.aliases
    .filter((alias) => alias.new !== null)
    .map((alias) => `\`${alias.old}\` becomes \`${alias.new}\` in ${alias.version}`);
  // The terminal shows the plan only for a gate.
  const planSection = makePlanSection(gate?.plan ?? run.plan);
  if (!gate) planSection.terminalBlocks = [];
  const shown = gate ? { ...run, cells: run.cells.map((cell) => addOtherResults(cell, gate)) } : run;
  return {
    title: run.name,
    sentence: run.cells.length > 0 ? summariseCells(run) : summariseProducers(run),
    heading: makeUnverifiedHeading(run),
    order: describeOrder(gate?.plan ?? run.plan),
    noun: 'check',
    about: renames.length > 0 ? `In this migration ${formatList(renames, 'and', 3)}. ` : '',
    sections: [
      ...makeGridSections(shown),
      ...makeFindingSections(run),
      makePromptSection(run),
      makeCheckSection(shown),
      makeProducerSection(run.producers),
    ],
    appendix: [makeFieldSection(run), planSection, makeSchemaSection(run)],
    suites: () => makeRunSuites(run),
  };
}
