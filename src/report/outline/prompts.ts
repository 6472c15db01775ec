import { counted, list } from '../../problems/words.js';
import type { RunAnswer } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import { cellName, checkName } from '../wording.js';
import { type Block, type Card, opening, type Section } from './blocks.js';
import { promptChange } from './prompt-change.js';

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
      exhibits: [promptChange(diff)],
    }));
}

export function promptsSection(run: RunAnswer): Section {
  const changes = promptChanges(run);
  // Nearly every fixture changes a prompt, so all but the most pressing start out closed.
  const first = (open: number): Block[] =>
    opening({ kind: 'cards', noun: 'change', items: changes }, open, (rest) => counted(rest, 'more change'));
  return {
    id: 'prompts',
    title: 'Changes to prompts',
    about:
      'The fixtures that change what a model is shown, each against the prompt that its reference answer came from.',
    blocks: first(Math.max(3, changes.filter(({ tone }) => tone === 'bad').length)),
    brief: first(10),
  };
}
