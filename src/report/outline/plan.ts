import type { RolloutPlan, RolloutStep } from '../../run/answer.js';
import { type Block, code, type Section, type Span, span } from './blocks.js';

const ORDERS: Readonly<Record<RolloutStep['order'], Span>> = {
  either: span('strong', 'either side'),
  'consumers-first': span('strong', 'the consumers'),
  'producer-first': span('strong', 'the producer'),
  together: span('warn', 'both together'),
  unknown: span('warn', 'no safe order'),
};

function stepTable({ from, to, order, summary, rollback }: RolloutStep): Block {
  // A summary opens by giving the order, which here has a column of its own.
  const first = ['Who ships first?', ORDERS[order], summary.slice(summary.indexOf(': ') + 1).trim()];
  const back = rollback.map(({ who, safe, reason }) => {
    return [`Can the ${who} roll back alone?`, safe ? span('strong', 'yes') : span('warn', 'no'), `${reason}.`];
  });
  return {
    kind: 'table',
    title: `From ${from} to ${to}`,
    head: ['Question', 'Answer', 'Why'],
    items: [first, ...back],
  };
}

const describeStep = ({ from, to, summary }: RolloutStep, steps: readonly RolloutStep[]): string =>
  steps.length > 1 ? `${from} to ${to}. ${summary}` : summary;

/** Who may ship first, in each step of the migration. */
export const describeOrder = ({ steps }: RolloutPlan): string =>
  steps.map((step) => describeStep(step, steps)).join(' ');

function sentencesOf({ steps, aliases }: RolloutPlan): string[] {
  return [
    ...steps.flatMap((step) => [
      describeStep(step, steps),
      ...step.rollback.map(
        ({ who, safe, reason }) => `The ${who} ${safe ? 'can' : 'cannot'} roll back alone: ${reason}.`,
      ),
      ...step.bridges.map(
        ({ kind, name, fails, retire }) => `Bridge (${kind}): ${name}. ${fails} To retire it: ${retire}`,
      ),
    ]),
    ...aliases.map(({ old, new: now, removeIn }) => {
      const end = removeIn === null ? 'no release is set to drop the old name' : `${removeIn} drops the old name`;
      return `Alias: ${old} ${now === null ? 'has no new name' : `is now ${now}`}; ${end}.`;
    }),
  ];
}

export function planSection(plan: RolloutPlan): Section {
  const bridges = plan.steps
    .flatMap((step) => step.bridges)
    .map(({ kind, name, fails, retire }) => [[name, span('detail', kind)], fails, retire]);
  const renames = plan.aliases.map(({ field, version, old, new: now, removeIn }) => {
    return [
      `${field} in ${version}`,
      code(old),
      now === null ? 'none' : code(now),
      removeIn ?? span('warn', 'not set'),
    ];
  });
  const blocks: Block[] = [
    ...plan.steps.map(stepTable),
    { kind: 'table', title: 'Bridges', head: ['Bridge', 'How it fails', 'Retire it when'], items: bridges },
    { kind: 'table', title: 'Aliases', head: ['Field', 'Old name', 'New name', 'Old dropped in'], items: renames },
  ];
  return {
    id: 'plan',
    title: 'Rollout plan',
    about: 'Worked out from the cells. A bridge is what lets old and new run side by side for a time.',
    blocks: plan.steps.length > 0 ? blocks : [],
    brief: [{ kind: 'list', items: sentencesOf(plan), most: Infinity }],
  };
}
