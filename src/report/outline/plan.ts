import type { RolloutPlan, RolloutStep } from '../../run/answer.js';
import { type Block, code, headed, type Section, type Span, section } from './blocks.js';

const ORDERS: Readonly<Record<RolloutStep['order'], Span>> = {
  either: { text: 'either side', as: 'strong' },
  'consumers-first': { text: 'the consumers', as: 'strong' },
  'producer-first': { text: 'the producer', as: 'strong' },
  together: { text: 'both together', as: 'warn' },
  unknown: { text: 'no safe order', as: 'warn' },
};

function stepBlocks({ from, to, order, summary, rollback }: RolloutStep): Block[] {
  // A summary opens by giving the order, which here has a column of its own.
  const first = ['Who ships first?', ORDERS[order], summary.slice(summary.indexOf(': ') + 1).trim()];
  const back = rollback.map(({ who, safe, reason }): Span[] => [
    `Can the ${who} roll back alone?`,
    safe ? { text: 'yes', as: 'strong' } : { text: 'no', as: 'warn' },
    `${reason}.`,
  ]);
  return headed(`From ${from} to ${to}`, {
    kind: 'table',
    head: ['Question', 'Answer', 'Why'],
    rows: [first, ...back],
  });
}

export function planSection({ steps, aliases }: RolloutPlan): Section[] {
  const bridges = steps
    .flatMap((step) => step.bridges)
    .map(({ kind, name, fails, retire }): (Span | Span[])[] => [[name, { text: kind, as: 'detail' }], fails, retire]);
  const renames = aliases.map((alias): Span[] => [
    `${alias.field} in ${alias.version}`,
    code(alias.old),
    alias.new === null ? 'none' : code(alias.new),
    alias.removeIn ?? { text: 'not set', as: 'warn' },
  ]);
  if (steps.length === 0) return [];
  return section({
    id: 'plan',
    title: 'Rollout plan',
    about: 'Worked out from the cells. A bridge is what lets old and new run side by side for a time.',
    blocks: [
      ...steps.flatMap(stepBlocks),
      ...headed('Bridges', { kind: 'table', head: ['Bridge', 'How it fails', 'Retire it when'], rows: bridges }),
      ...headed('Aliases', { kind: 'table', head: ['Field', 'Old name', 'New name', 'Old dropped in'], rows: renames }),
    ],
  });
}
