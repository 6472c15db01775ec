// The section on how fixtures change the prompts that models are shown.
import { formatCount, formatList } from '../../problems/words.js';
import type { Check, ModelEvidence, RunAnswer } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import { formatCellName, formatCheckName } from '../wording.js';
import { type Block, type Card, foldAfter, type Section, type Tone } from './blocks.js';
import { quotePromptChange } from './prompt-change.js';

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
      groups.set(key, { ...change, cellNames: [...(groups.get(key)?.cellNames ?? []), formatCellName(cell)] });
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
