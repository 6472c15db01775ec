// The section on how fixtures change the prompts that models are shown, with each diff cut to the parts that differ.

import { diffWordsWithSpace } from 'diff';
import { getOrCreate } from '../../../base/collections.js';
import { formatCount, formatList, shorten } from '../../../base/problems/words.js';
import type { Check, ModelEvidence, RunAnswer } from '../../../commands/run/answer.js';
import { isFailing } from '../../../commands/run/findings.js';
import {
  type Block,
  type Card,
  type Exhibit,
  foldAfter,
  formatCellName,
  formatCheckName,
  type Section,
  type Tone,
} from './blocks.js';

/** The most lines for one side of one change, and for the whole diff. */
const MAX_LINES_PER_SIDE = 6;
const MAX_LINES = 18;
/** A line this short is shown whole. */
const SHORT_LINE = 72;
/** How many unchanged characters are kept on each side of a difference. */
const CONTEXT = 30;
const MAX_DIFFERENCE_LENGTH = 240;
/** Beyond these limits, everything between the first and the last difference counts as one difference. */
const MAX_EDITS = 60;
const MAX_COMPARED_LENGTH = 50_000;

type DiffPiece = { value: string; added?: boolean; removed?: boolean };

function splitIntoPieces(before: string, after: string): DiffPiece[] {
  const shorter = Math.min(before.length, after.length);
  let prefix = 0;
  while (prefix < shorter && before[prefix] === after[prefix]) prefix++;
  let suffix = 0;
  while (prefix + suffix < shorter && before.at(-1 - suffix) === after.at(-1 - suffix)) suffix++;
  const removed = before.slice(prefix, before.length - suffix);
  const added = after.slice(prefix, after.length - suffix);
  const isSmall = removed.length + added.length <= MAX_COMPARED_LENGTH;
  const byWord = isSmall ? diffWordsWithSpace(removed, added, { maxEditLength: MAX_EDITS }) : undefined;
  const middle = byWord ?? [
    { value: removed, removed: true },
    { value: added, added: true },
  ];
  return [{ value: before.slice(0, prefix) }, ...middle, { value: before.slice(before.length - suffix) }];
}

/** Cuts the middle out of each long line. Unchanged text keeps only the ends that touch a difference. */
function shortenPiece(piece: DiffPiece, index: number, pieces: readonly DiffPiece[]): DiffPiece {
  const contextBefore = index === 0 ? 0 : CONTEXT;
  const head = piece.added || piece.removed ? MAX_DIFFERENCE_LENGTH : contextBefore;
  const tail = index === pieces.length - 1 ? 0 : CONTEXT;
  const cut = (line: string): string =>
    line.length > Math.max(SHORT_LINE, head + tail + 1)
      ? `${line.slice(0, head)}…${line.slice(line.length - tail)}`
      : line;
  return { ...piece, value: piece.value.replace(/[^\n]+/g, cut) };
}

const keepFirstLines = (lines: string[], max: number, marker: string): string[] =>
  lines.length > max ? [...lines.slice(0, max), marker] : lines;

/** Shortens neighbouring removed and added lines. Each side has its own limit, so that neither hides the other. */
function shortenChange(lines: readonly string[]): string[] {
  const before = lines.filter((line) => line[0] === '-').map((line) => line.slice(1));
  const after = lines.filter((line) => line[0] === '+').map((line) => line.slice(1));
  const pieces = splitIntoPieces(before.join('\n'), after.join('\n')).map(shortenPiece);
  const writeSide = (sign: string, otherSide: 'added' | 'removed'): string[] => {
    const values = pieces.filter((piece) => !piece[otherSide]).map(({ value }) => value);
    return keepFirstLines(values.join('').split('\n'), MAX_LINES_PER_SIDE, '…').map((line) => sign + line);
  };
  return [
    ...(before.length > 0 ? writeSide('-', 'added') : []),
    ...(after.length > 0 ? writeSide('+', 'removed') : []),
  ];
}

export function quotePromptChange(diff: string): Exhibit {
  // A group is one unchanged line, or all the changed lines between two unchanged ones.
  const groups: string[][] = [];
  const isUnchanged = (line: string | undefined): boolean => line?.[0] === ' ';
  for (const line of diff.split('\n')) {
    if (line.startsWith('@@')) continue;
    const last = groups.at(-1);
    if (last && !isUnchanged(line) && !isUnchanged(last[0])) last.push(line);
    else groups.push([line]);
  }
  const lines = groups
    .slice(0, MAX_LINES + 1)
    .flatMap((group) => (isUnchanged(group[0]) ? shorten(group[0] as string, SHORT_LINE) : shortenChange(group)));
  return { label: 'Change in the prompt', text: keepFirstLines(lines, MAX_LINES, ' …').join('\n'), language: 'diff' };
}

/** The changes with the lowest rank are shown first. */
function rankChange(check: Check, { leaked }: ModelEvidence): { rank: number; tone: Tone } {
  if (isFailing(check)) return { rank: 0, tone: 'bad' };
  if (leaked.length > 0) return { rank: 1, tone: 'warn' };
  if (check.outcome === 'unverified' || !check.ok) return { rank: 2, tone: 'warn' };
  return { rank: 3, tone: 'good' };
}

/** `wrong, 1 of 3 agreed; leaks note into the prompt`. */
function describeAnswers({ problem, outcome }: Check, { samples, agreed, leaked }: ModelEvidence): string {
  const agreement = samples > 0 ? `, ${agreed} of ${samples} agreed` : '';
  const leaks = leaked.length > 0 ? `; leaks ${formatList(leaked)} into the prompt` : '';
  return `${problem?.code === 'noisy' ? 'noisy' : outcome}${agreement}${leaks}`;
}

/** A card for each change. Cells in which a fixture makes the same change, with the same result, share a card. */
function makeChangeCards({ cells, versions }: RunAnswer): Card[] {
  type Change = { name: string; result: string; diff: string; rank: number; tone: Tone };
  const groups = new Map<string, Change & { cellNames: string[] }>();
  for (const cell of cells) {
    for (const check of cell.checks) {
      const { model } = check;
      if (!model?.diff || !check.required) continue;
      const name = formatCheckName(check, cell, versions);
      const change: Change = {
        name,
        result: describeAnswers(check, model),
        diff: model.diff,
        ...rankChange(check, model),
      };
      const key = JSON.stringify(change);
      getOrCreate(groups, key, () => ({ ...change, cellNames: [] })).cellNames.push(formatCellName(cell));
    }
  }
  return [...groups.values()]
    .sort((a, b) => a.rank - b.rank)
    .map(({ name, result, cellNames, diff, tone }) => ({
      tone,
      title: `${name}, in ${formatList(cellNames)}: ${result}`,
      exhibits: [quotePromptChange(diff)],
    }));
}

export function makePromptSection(run: RunAnswer): Section {
  const cards = makeChangeCards(run);
  // Nearly every fixture changes a prompt, so only the first few changes are shown open.
  const showFirst = (count: number): Block[] =>
    foldAfter({ kind: 'cards', noun: 'change', items: cards }, count, (rest) => formatCount(rest, 'more change'));
  return {
    id: 'prompts',
    title: 'Changes to prompts',
    about:
      'The fixtures that change what a model is shown, each against the prompt that its reference answer came from.',
    blocks: showFirst(Math.max(3, cards.filter(({ tone }) => tone === 'bad').length)),
    terminalBlocks: showFirst(10),
  };
}
