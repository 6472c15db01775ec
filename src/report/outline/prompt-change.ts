import { diffWordsWithSpace } from 'diff';
import { shorten } from '../../problems/words.js';
import type { Exhibit } from './blocks.js';

const MOST_LINES = 12;
/** A line this short is shown whole. */
const SHORT = 72;
/** How much is kept of what is the same, on each side of a difference, and of one difference. */
const LEAD = 30;
const LONGEST_CHANGE = 240;
/** Past these, all between the first and the last difference counts as one. */
const MOST_EDITS = 60;
const LONGEST_COMPARED = 50_000;

type Part = { value: string; added?: boolean; removed?: boolean };

function partsOf(before: string, after: string): Part[] {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + end < most && before.at(-1 - end) === after.at(-1 - end)) end++;
  const [gone = '', come = ''] = [before, after].map((text) => text.slice(start, text.length - end));
  const words =
    gone.length + come.length <= LONGEST_COMPARED && diffWordsWithSpace(gone, come, { maxEditLength: MOST_EDITS });
  const middle = words || [
    { value: gone, removed: true },
    { value: come, added: true },
  ];
  return [{ value: before.slice(0, start) }, ...middle, { value: before.slice(before.length - end) }];
}

/** A long stretch that did not change keeps only the ends that touch a difference. */
function abridged({ value, added, removed }: Part, at: number, { length }: readonly Part[]): string {
  const [head, tail] = added || removed ? [LONGEST_CHANGE, LEAD] : [at === 0 ? 0 : LEAD, at === length - 1 ? 0 : LEAD];
  const cut = (line: string): string =>
    line.length > Math.max(SHORT, head + tail + 1) ? `${line.slice(0, head)}…${line.slice(line.length - tail)}` : line;
  return value.replace(/[^\n]+/g, cut);
}

/** One run of removed and added lines. Each side gets half of the room, so that neither hides the other. */
function changedLines(run: readonly string[]): string[] {
  const sides = ['-', '+'].map((sign) => run.filter((line) => line[0] === sign).map((line) => line.slice(1)));
  const [before = '', after = ''] = sides.map((lines) => lines.join('\n'));
  const parts = partsOf(before, after).map((part, at, all) => ({ ...part, value: abridged(part, at, all) }));
  return ['-', '+'].flatMap((sign, i) => {
    if (sides[i]?.length === 0) return [];
    const own = parts.filter(({ added, removed }) => !(sign === '-' ? added : removed)).map(({ value }) => value);
    const lines = own.join('').split('\n');
    return firstOf(lines, MOST_LINES / 2, '…').map((line) => sign + line);
  });
}

const firstOf = (lines: string[], most: number, more: string): string[] =>
  lines.length > most ? [...lines.slice(0, most), more] : lines;

/** A unified diff of two prompts, cut to the parts that differ. */
export function promptChange(diff: string): Exhibit {
  const runs: string[][] = [];
  for (const line of diff.split('\n').filter((one) => !one.startsWith('@@'))) {
    const last = runs.at(-1);
    if (last && line[0] !== ' ' && last[0]?.[0] !== ' ') last.push(line);
    else runs.push([line]);
  }
  const lines = runs
    .slice(0, MOST_LINES * 2)
    .flatMap((run) => (run[0]?.[0] === ' ' ? shorten(run[0], SHORT) : changedLines(run)));
  return { label: 'Change in the prompt', text: firstOf(lines, MOST_LINES + 6, ' …').join('\n'), language: 'diff' };
}
