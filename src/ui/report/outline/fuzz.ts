// The outline of `fuzz`: counts for each cell, and each finding with the smallest payload that shows it.

import { sumBy } from '../../../base/collections.js';
import { formatCount, formatNumber } from '../../../base/problems/words.js';
import type { Counterexample, FuzzAnswer, FuzzCell } from '../../../commands/fuzz/answer.js';
import type { Finding } from '../../../engine/evidence/finding.js';
import {
  type Block,
  type Card,
  type Exhibit,
  formatCellName,
  makeExplainSpan,
  makeListBlock,
  span,
  type TestSuite,
  text,
} from './blocks.js';
import {
  listCellsLeftOut,
  makeCellCases,
  makeCellRow,
  makeFailureResult,
  makeFindingBlocks,
  makeFindingCard,
  makeFindingCase,
  quoteEvidence,
  type SourceOutline,
  summariseCounts,
} from './source.js';

/** `from` is the valid payload that a "drifted" one, which was damaged on purpose, was made from. */
function addCounterexample(card: Card, example: Counterexample | undefined): Card {
  if (!example) return card;
  const { from, payload } = example;
  const payloads: Exhibit[] = [{ label: 'Smallest payload', json: payload, other: from }];
  if (from !== undefined) payloads.unshift({ label: 'Before it drifted', json: from, other: payload });
  return { ...card, payloads, readings: example };
}

function findCounterexample(fuzz: FuzzAnswer, finding: Finding): Counterexample | undefined {
  const [place] = finding.cells;
  const cell = fuzz.cells.find(({ build, version }) => build === place?.build && version === place.version);
  return cell?.counterexamples.find(({ problem, waived }) => !waived && problem?.message === finding.message);
}

/** A card for a counterexample that belongs to no finding, such as a waived one. */
function makeCounterexampleCard(cell: FuzzCell, example: Counterexample): Card {
  const { problem, outcome, count, waived, reproduce } = example;
  const card: Card = {
    tone: waived ? 'warn' : 'bad',
    title: `${waived ? 'Waived: ' : ''}${problem?.message ?? outcome}`,
    lines: [span('detail', `${formatCount(count, 'payload')} in ${formatCellName(cell)}.`)],
    exhibits: waived ? [{ label: 'To find it again', text: reproduce, language: 'sh' }] : [],
    footer: problem ? [makeExplainSpan(problem.code)] : [],
  };
  return addCounterexample(card, example);
}

/** The findings, the commands that reproduce them, and last the waived counterexamples. */
function makeCounterexampleBlocks(fuzz: FuzzAnswer): Block[] {
  const examples = fuzz.findings.map((finding) => findCounterexample(fuzz, finding));
  const otherCards = fuzz.cells.flatMap((cell) =>
    cell.counterexamples
      .filter((example) => !examples.includes(example))
      .map((example) => makeCounterexampleCard(cell, example)),
  );
  const findingBlocks = makeFindingBlocks(
    fuzz.findings,
    (finding) => addCounterexample(makeFindingCard(finding, 'payload'), findCounterexample(fuzz, finding)),
    { title: 'Counterexamples', titleInGate: 'From generated payloads', hideTitleInTerminal: true },
  );
  const failing = otherCards.filter(({ tone }) => tone === 'bad');
  const waived = otherCards.filter(({ tone }) => tone === 'warn');
  const unwaived = fuzz.cells.flatMap((cell) => cell.counterexamples).filter((example) => !example.waived);
  const commands = [...new Set(unwaived.map(({ reproduce }) => reproduce))];
  const label = `To find these payloads again${fuzz.written ? '' : ' (add --save DIR to keep them as fixtures)'}`;
  return [
    ...findingBlocks,
    { kind: 'cards', titleInGate: 'More from generated payloads', noun: 'counterexample', items: failing },
    { kind: 'exhibits', items: commands.map((command): Exhibit => ({ label, text: command, language: 'sh' })) },
    {
      kind: 'cards',
      noun: 'counterexample',
      items: waived,
      foldLabel: formatCount(waived.length, 'waived counterexample'),
    },
  ];
}

function makeFuzzSuite(fuzz: FuzzAnswer): TestSuite {
  const exampleCases = fuzz.cells.flatMap((cell) =>
    cell.counterexamples.map((example) => ({
      name: `fuzz: ${formatCellName(cell)}: ${example.fixture} ${example.field ?? 'payload'}`,
      result: makeFailureResult(example, [...quoteEvidence(example), example.reproduce]),
    })),
  );
  const codesWithExample = fuzz.cells.flatMap((cell) =>
    cell.counterexamples.map(({ problem }): unknown => problem?.code),
  );
  const findingCases = fuzz.findings
    .filter(({ code }) => !codesWithExample.includes(code))
    .map((finding) => makeFindingCase('fuzz', finding, 'payload'));
  return { name: 'fuzz', cases: [...makeCellCases('fuzz', fuzz), ...exampleCases, ...findingCases] };
}

export function outlineFuzz(fuzz: FuzzAnswer): SourceOutline {
  const { name, seed, cells } = fuzz;
  const rows = cells.map((cell) => [...makeCellRow(cell, 'payload'), formatNumber(cell.drifted)]);
  const refusals = cells.flatMap((cell) =>
    cell.unresolved.map(
      ({ count, message }) => `${formatCellName(cell)}, ${formatCount(count, 'payload')}: ${message}`,
    ),
  );
  const legend = 'Drifted: a field dropped, nulled, renamed, retyped or in conflict; a key added.';
  const terminalBlocks: Block[] = [
    { kind: 'table', head: ['Cell', 'Result', 'Valid payloads', 'Drifted'], items: rows, numeric: [3] },
    text(cells.length > 0 && span('detail', legend)),
    ...makeCounterexampleBlocks(fuzz),
    makeListBlock('Unresolved combinations: refused, which is safe', refusals),
    listCellsLeftOut(fuzz),
  ];
  const payloadCount = sumBy(cells, ({ runs, drifted }) => runs + drifted);
  const sentence = summariseCounts(fuzz, formatCount(payloadCount, 'payload'));
  const about =
    'Payloads that Fourcell generated. Valid ones test the limits of each schema, and drifted ones are damaged on purpose.';
  const blocks = [text(`Seed ${seed}. ${sentence}`), ...terminalBlocks];
  return {
    title: `${name}: generated payloads, seed ${seed}`,
    sentence,
    noun: 'payload',
    sections: [{ id: 'fuzz', title: 'Generated payloads', hideTitleInTerminal: true, about, blocks, terminalBlocks }],
    suites: () => [makeFuzzSuite(fuzz)],
  };
}
