import type { Counterexample, FuzzAnswer, FuzzCell } from '../../fuzz/answer.js';
import { counted, digits } from '../../problems/words.js';
import { cellName, counterexampleOf, outcomesText } from '../wording.js';
import {
  type Block,
  type Card,
  code,
  headed,
  jsonExhibits,
  type Section,
  type Span,
  section,
  verdictSpan,
} from './blocks.js';
import { findingCard } from './findings.js';

function withExample(card: Card, found: Counterexample): Card {
  return {
    ...card,
    payloads: jsonExhibits({ 'Before it drifted': found.from, 'The smallest payload that shows it': found.payload }),
    readings: found,
    exhibits: [{ label: 'To find it again', text: found.reproduce, language: 'sh' }, ...card.exhibits],
  };
}

/** A card for each cause: the finding with its counterexample. Waived counterexamples have no finding, and come last. */
function causeCards(fuzz: FuzzAnswer): Card[] {
  const shown = new Set<Counterexample | undefined>();
  const findings = fuzz.findings.map((finding) => {
    const found = counterexampleOf(fuzz, finding);
    shown.add(found);
    return found ? withExample(findingCard(finding, 'payload'), found) : findingCard(finding, 'payload');
  });
  const others = fuzz.cells.flatMap((cell) =>
    cell.counterexamples
      .filter((found) => !shown.has(found))
      .map((found) => {
        const { waived, problem, outcome, count } = found;
        const title = `${waived ? 'Waived: ' : ''}${problem?.message ?? outcome}`;
        const where = { text: `${counted(count, 'payload')} in ${cellName(cell)}.`, as: 'detail' } as const;
        return withExample({ tone: waived ? 'warn' : 'bad', title, lines: [where], exhibits: [] }, found);
      }),
  );
  return [...findings, ...others];
}

function resultSpan({ holds, counterexamples }: FuzzCell): Span {
  const waived = counterexamples.reduce((sum, found) => sum + (found.waived ? found.count : 0), 0);
  if (holds && waived > 0) return { text: `holds, ${digits(waived)} waived`, as: 'warn' };
  return verdictSpan(holds, holds ? 'holds' : 'fails');
}

/** The cells that got no payloads or records, and why. */
export function leftOutBlocks(cells: FuzzAnswer['leftOut']): Block[] {
  return headed('Cells left out', { kind: 'list', items: cells.map((cell) => `${cellName(cell)}: ${cell.reason}`) });
}

export function fuzzSection(fuzz: FuzzAnswer): Section[] {
  const { seed, cells, leftOut } = fuzz;
  const rows = cells.map((cell) => [
    code(cellName(cell)),
    resultSpan(cell),
    digits(cell.runs),
    digits(cell.drifted),
    outcomesText(cell.outcomes) + (cell.unjudged > 0 ? `, ${digits(cell.unjudged)} unjudged` : ''),
  ]);
  const cards = causeCards(fuzz);
  const [waived, failing] = [cards.filter(({ tone }) => tone === 'warn'), cards.filter(({ tone }) => tone !== 'warn')];
  const refusals = cells.flatMap((cell) =>
    cell.unresolved.map(({ count, message }) => `${cellName(cell)}, ${counted(count, 'payload')}: ${message}`),
  );
  return section({
    id: 'fuzz',
    title: 'Generated payloads',
    about:
      'Valid payloads reach for the edges of each schema. Drifted ones have a field dropped, nulled, renamed, retyped or in conflict, or a key added.',
    blocks: [
      { kind: 'table', head: ['Cell', 'Result', 'Valid', 'Drifted', 'Outcomes of the valid'], rows, numeric: [2, 3] },
      { kind: 'text', text: `Seed ${seed}.${cards.length === 0 ? ' No counterexample was found.' : ''}` },
      ...headed('Counterexamples', { kind: 'cards', noun: 'counterexample', cards: failing }),
      { kind: 'cards', noun: 'counterexample', cards: waived, folded: counted(waived.length, 'waived counterexample') },
      ...headed('Unresolved combinations: refused, which is safe', { kind: 'list', items: refusals }),
      ...leftOutBlocks(leftOut),
    ],
  });
}
