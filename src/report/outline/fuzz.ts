import type { Finding } from '../../evidence/finding.js';
import type { Counterexample, FuzzAnswer } from '../../fuzz/answer.js';
import { counted, digits } from '../../problems/words.js';
import type { JunitSuite } from '../junit-xml.js';
import { cellName } from '../wording.js';
import { type Block, type Card, type Exhibit, explained, listed, span, text } from './blocks.js';
import * as source from './source.js';

function withExample(card: Card, found: Counterexample | undefined): Card {
  if (!found) return card;
  const { from, payload } = found;
  const before = from === undefined ? [] : [{ label: 'Before it drifted', json: from, other: payload }];
  return { ...card, payloads: [...before, { label: 'Smallest payload', json: payload, other: from }], readings: found };
}

function counterexampleOf({ cells }: FuzzAnswer, { message, cells: [about] }: Finding): Counterexample | undefined {
  const cell = cells.find(({ build, version }) => build === about?.build && version === about.version);
  return cell?.counterexamples.find(({ problem, waived }) => !waived && problem?.message === message);
}

/** A card for each cause: the finding with its counterexample. Waived counterexamples have no finding, and come last. */
function causeBlocks(fuzz: FuzzAnswer): Block[] {
  const shown = fuzz.findings.map((finding) => counterexampleOf(fuzz, finding));
  const failing = fuzz.findings.map((finding, i) => withExample(source.findingCard(finding, 'payload'), shown[i]));
  const waived: Card[] = [];
  const commands = new Set<string>();
  for (const cell of fuzz.cells) {
    for (const found of cell.counterexamples) {
      if (!found.waived) commands.add(found.reproduce);
      if (shown.includes(found)) continue;
      const title = `${found.waived ? 'Waived: ' : ''}${found.problem?.message ?? found.outcome}`;
      const lines = [span('detail', `${counted(found.count, 'payload')} in ${cellName(cell)}.`)];
      const footer = found.problem ? [explained(found.problem.code)] : [];
      const again: Exhibit = { label: 'To find it again', text: found.reproduce, language: 'sh' };
      if (found.waived) waived.push(withExample({ tone: 'warn', title, lines, exhibits: [again], footer }, found));
      else failing.push(withExample({ tone: 'bad', title, lines, footer }, found));
    }
  }
  const label = `To find these payloads again${fuzz.written ? '' : ' (add --save DIR to keep them as fixtures)'}`;
  return [
    {
      kind: 'cards',
      title: 'Counterexamples',
      causes: 'From generated payloads',
      evident: true,
      noun: 'finding',
      items: failing,
    },
    { kind: 'exhibits', items: [...commands].map((text): Exhibit => ({ label, text, language: 'sh' })) },
    { kind: 'cards', noun: 'counterexample', items: waived, folded: counted(waived.length, 'waived counterexample') },
  ];
}

function suiteOf(fuzz: FuzzAnswer): JunitSuite {
  const found = fuzz.cells.flatMap((cell) =>
    cell.counterexamples.map((example) => ({
      name: `fuzz: ${cellName(cell)}: ${example.fixture} ${example.field ?? 'payload'}`,
      result: source.evidenceResult(example, true, example.reproduce),
    })),
  );
  const shown = fuzz.cells.flatMap((cell) => cell.counterexamples.map(({ problem }): unknown => problem?.code));
  const others = fuzz.findings.flatMap((one) =>
    shown.includes(one.code) ? [] : source.findingCase('fuzz', one, 'payload'),
  );
  return { name: 'fuzz', cases: [...source.cellCases('fuzz', fuzz), ...found, ...others] };
}

export function fuzzOutline(fuzz: FuzzAnswer): source.SourceOutline {
  const { name, seed, cells } = fuzz;
  const items = cells.map((cell) => [...source.cellRow(cell, 'payload'), digits(cell.drifted)]);
  const refusals = cells.flatMap((cell) =>
    cell.unresolved.map(({ count, message }) => `${cellName(cell)}, ${counted(count, 'payload')}: ${message}`),
  );
  const payloads = cells.reduce((sum, { runs, drifted }) => sum + runs + drifted, 0);
  const drifted = 'Drifted: a field dropped, nulled, renamed, retyped or in conflict; a key added.';
  const brief: Block[] = [
    { kind: 'table', head: ['Cell', 'Result', 'Valid payloads', 'Drifted'], items, numeric: [3] },
    text(cells.length > 0 && span('detail', drifted)),
    ...causeBlocks(fuzz),
    listed('Unresolved combinations: refused, which is safe', refusals),
    source.leftOutList(fuzz),
  ];
  const sentence = source.tallySentence(fuzz, counted(payloads, 'payload'));
  const about =
    'Payloads that Fourcell made up. Valid ones reach for the edges of each schema, and drifted ones are spoilt on purpose.';
  const blocks = [text(`Seed ${seed}. ${sentence}`), ...brief];
  return {
    title: `${name}: generated payloads, seed ${seed}`,
    sentence,
    noun: 'payload',
    sections: [{ id: 'fuzz', title: 'Generated payloads', evident: true, about, blocks, brief }],
    suites: () => [suiteOf(fuzz)],
  };
}
