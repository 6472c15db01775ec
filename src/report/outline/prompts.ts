import { counted, list, shorten } from '../../problems/words.js';
import type { RunAnswer } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import { cellName, checkName } from '../wording.js';
import type { Block, Card, Section } from './blocks.js';

const MOST_LINES = 12;
const LEAD = 30;

/** A long line is cut to the part around its first difference, which would otherwise be out of sight. */
function focus(lines: string[]): string[] {
  const [removed = '', added = ''] = ['-', '+'].map((sign) => lines.find((line) => line[0] === sign));
  let same = 1;
  while (same < removed.length && removed[same] === added[same]) same++;
  const cut = (line: string): string =>
    (line === removed || line === added) && line.length > 72 && same > LEAD + 2
      ? `${line[0]}…${line.slice(same - LEAD)}`
      : line;
  const shown = lines.filter((line) => !line.startsWith('@@')).map((line) => shorten(cut(line), 72));
  return shown.length > MOST_LINES ? [...shown.slice(0, MOST_LINES), ' …'] : shown;
}

/** Each way in which a fixture changes a model's text, once. Those that fail come first, then those that leak a key. */
function promptChanges(answer: RunAnswer): Card[] {
  const groups = new Map<string, { name: string; result: string; cells: string[]; diff: string; rank: number }>();
  for (const cell of answer.cells) {
    for (const check of cell.checks) {
      if (!check.model?.diff || !check.required) continue;
      const { diff, samples, agreed, leaked } = check.model;
      const name = checkName(check, cell, answer.versions);
      const notes = [
        check.problem?.code === 'noisy' ? 'noisy' : check.outcome,
        samples > 0 && `${agreed} of ${samples} agreed`,
      ];
      const result = `${notes.filter(Boolean).join(', ')}${leaked.length > 0 ? `; leaks ${list(leaked)} into the prompt` : ''}`;
      const rank = isFailing(check) ? 0 : leaked.length > 0 ? 1 : check.outcome === 'unverified' || !check.ok ? 2 : 3;
      const key = JSON.stringify([name, result, diff, rank]);
      const group = groups.get(key) ?? { name, result, cells: [], diff, rank };
      group.cells.push(cellName(cell));
      groups.set(key, group);
    }
  }
  return [...groups.values()]
    .sort((a, b) => a.rank - b.rank)
    .map(({ name, result, cells, diff, rank }) => ({
      tone: rank === 0 ? 'bad' : rank === 3 ? 'good' : 'warn',
      title: `${name}, in ${list(cells)}: ${result}`,
      exhibits: [{ label: 'Change in the prompt', text: focus(diff.split('\n')).join('\n'), language: 'diff' }],
    }));
}

export function promptsSection(run: RunAnswer): Section {
  const changes = promptChanges(run);
  // Nearly every fixture changes a prompt, so all but the most pressing start out closed.
  const opening = (open: number): Block[] => [
    { kind: 'cards', noun: 'change', items: changes.slice(0, open) },
    {
      kind: 'cards',
      noun: 'change',
      items: changes.slice(open),
      folded: counted(changes.length - open, 'more change'),
    },
  ];
  return {
    id: 'prompts',
    title: 'Changes to prompts',
    about:
      'The fixtures that change what a model is shown, each against the prompt that its reference answer came from.',
    blocks: opening(Math.max(3, changes.filter(({ tone }) => tone === 'bad').length)),
    brief: opening(10),
  };
}
