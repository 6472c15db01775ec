// The outline of `fuzz`: counts for each cell, and each finding with the smallest payload that shows it.

import { sumBy } from '../../../base/collections.js';
import { formatCount, formatNumber } from '../../../base/problems/words.js';
import type { Counterexample, FuzzAnswer, FuzzCell } from '../../../commands/fuzz/answer.js';
import type { Finding } from '../../../engine/evidence/finding.js';
import { type Block, type Card, type Exhibit, list, quote, span, type TestCase, text } from './blocks.js';
import {
  formatCellName,
  listCellsLeftOut,
  makeCellCases,
  makeCellRow,
  makeFindingBlocks,
  makeFindingCard,
  makeFindingCase,
  makeFindingSection,
  makePayloadCard,
  type SourceOutline,
  summariseCounts,
} from './cards.js';
import { compareReadings, quoteReadings } from './readings.js';

type CellExample = { cell: FuzzCell; example: Counterexample };

/** `from` is the valid payload that a "drifted" one, which was damaged on purpose, was made from. */
function quotePayloads({ from, payload }: Counterexample): Block {
  const payloads: Exhibit[] = [{ label: 'Smallest payload', json: payload, other: from }];
  if (from !== undefined) payloads.unshift({ label: 'Before it drifted', json: from, other: payload });
  return quote(...payloads);
}

function findCounterexample(fuzz: FuzzAnswer, finding: Finding): Counterexample | undefined {
  const [place] = finding.cells;
  const cell = fuzz.cells.find(({ build, version }) => build === place?.build && version === place.version);
  return cell?.counterexamples.find(({ problem, waived }) => !waived && problem?.message === finding.message);
}

/** For a test case, and for a counterexample that belongs to no finding, such as a waived one. */
function makeCounterexampleCard({ cell, example }: CellExample): Card {
  const card = makePayloadCard(example, [
    text(span('detail', `${formatCount(example.count, 'payload')} in ${formatCellName(cell)}.`)),
    quotePayloads(example),
    quoteReadings(example),
    quote({ label: 'To find it again', text: example.reproduce, language: 'sh' }),
  ]);
  return example.waived ? { ...card, tone: 'warn', title: `Waived: ${card.title}` } : { ...card, tone: 'bad' };
}

/** The findings with their counterexamples, and the commands that reproduce them. */
function listFindings(fuzz: FuzzAnswer, failing: CellExample[]): Block[] {
  const examples = new Map(fuzz.findings.map((finding) => [finding.id, findCounterexample(fuzz, finding)]));
  const makeCard = (finding: Finding): Card => {
    const example = examples.get(finding.id);
    return makeFindingCard(finding, 'payload', example && [quotePayloads(example), ...compareReadings(example)]);
  };
  const shown = new Set(examples.values());
  const others = failing.filter(({ example }) => !shown.has(example));
  const commands = [...new Set(failing.map(({ example }) => example.reproduce))];
  const label = `To find these payloads again${fuzz.written ? '' : ' (add --save DIR to keep them as fixtures)'}`;
  return [
    ...makeFindingBlocks(fuzz.findings, makeCard),
    { kind: 'cards', noun: 'counterexample', items: others.map(makeCounterexampleCard) },
    ...commands.map((command) => quote({ label, text: command, language: 'sh' })),
  ];
}

function listTestCases(fuzz: FuzzAnswer, examples: CellExample[]): TestCase[] {
  const exampleCases = examples.map(({ cell, example }): TestCase => {
    const { fixture, field, waived, problem, outcome } = example;
    const name = `fuzz: ${formatCellName(cell)}: ${fixture} ${field ?? 'payload'}`;
    if (waived) return { name, skip: `waived: ${problem?.message ?? outcome}` };
    return { name, failure: { ...makeCounterexampleCard({ cell, example }), type: problem?.code ?? outcome } };
  });
  const findingCases = fuzz.findings
    .filter(({ code }) => !examples.some(({ example }) => example.problem?.code === code))
    .map((finding) => makeFindingCase('fuzz', finding, 'payload'));
  return [...makeCellCases('fuzz', fuzz), ...exampleCases, ...findingCases];
}

export function outlineFuzz(fuzz: FuzzAnswer): SourceOutline {
  const { name, seed, cells } = fuzz;
  const rows = cells.map((cell) => [...makeCellRow(cell, 'payload'), formatNumber(cell.drifted)]);
  const refusals = cells.flatMap((cell) =>
    cell.unresolved.map(
      ({ count, message }) => `${formatCellName(cell)}, ${formatCount(count, 'payload')}: ${message}`,
    ),
  );
  const examples = cells.flatMap((cell) => cell.counterexamples.map((example) => ({ cell, example })));
  const failing = examples.filter(({ example }) => !example.waived);
  const waived = examples.filter(({ example }) => example.waived).map(makeCounterexampleCard);
  const payloadCount = sumBy(cells, ({ runs, drifted }) => runs + drifted);
  const sentence = summariseCounts(fuzz, formatCount(payloadCount, 'payload'));
  const legend = 'Drifted: a field dropped, nulled, renamed, retyped or in conflict; a key added.';
  const blocks: Block[] = [
    { ...text(`Seed ${seed}. ${sentence}`), only: 'pages' },
    { kind: 'table', head: ['Cell', 'Result', 'Valid payloads', 'Drifted'], items: rows, numeric: [3] },
    text(cells.length > 0 && span('detail', legend)),
    {
      kind: 'cards',
      noun: 'counterexample',
      items: waived,
      foldLabel: formatCount(waived.length, 'waived counterexample'),
    },
    list(refusals, { title: 'Unresolved combinations: refused, which is safe' }),
    listCellsLeftOut(fuzz),
  ];
  const about =
    'Payloads that Fourcell generated. Valid ones test the limits of each schema, and drifted ones are damaged on purpose.';
  return {
    title: `${name}: generated payloads, seed ${seed}`,
    sentence,
    sections: [
      { id: 'fuzz', title: 'Generated payloads', hideTitleInTerminal: true, about, blocks },
      makeFindingSection(listFindings(fuzz, failing)),
    ],
    suites: () => [{ name: 'fuzz', cases: listTestCases(fuzz, examples) }],
  };
}
