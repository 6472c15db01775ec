// The section on the rollout plan: who ships first, who can roll back, and when each bridge and old name can go.

import type { RolloutPlan, RolloutStep } from '../../../commands/run/answer.js';
import { type Block, code, type Section, type Span, span } from './blocks.js';

const WHO_SHIPS_FIRST: Readonly<Record<RolloutStep['order'], Span>> = {
  either: span('strong', 'either side'),
  'consumers-first': span('strong', 'the consumers'),
  'producer-first': span('strong', 'the producer'),
  together: span('warn', 'both together'),
  unknown: span('warn', 'no safe order'),
};

function tabulateStep({ from, to, order, summary, rollback }: RolloutStep): Block {
  // A summary is "the order: the reason", and here the order has a column of its own.
  const orderRow = ['Who ships first?', WHO_SHIPS_FIRST[order], summary.slice(summary.indexOf(': ') + 1).trim()];
  const rollbackRows = rollback.map(({ who, safe, reason }) => [
    `Can the ${who} roll back alone?`,
    safe ? span('strong', 'yes') : span('warn', 'no'),
    `${reason}.`,
  ]);
  const head = ['Question', 'Answer', 'Why'];
  return { kind: 'table', title: `From ${from} to ${to}`, head, items: [orderRow, ...rollbackRows] };
}

const describeStep = ({ from, to, summary }: RolloutStep, steps: readonly RolloutStep[]): string =>
  steps.length > 1 ? `${from} to ${to}. ${summary}` : summary;

/** Who may ship first, in each step of the migration. */
export const describeOrder = ({ steps }: RolloutPlan): string =>
  steps.map((step) => describeStep(step, steps)).join(' ');

/** The plan as sentences, for the terminal. */
function describePlan({ steps, aliases }: RolloutPlan): string[] {
  const stepLines = steps.flatMap((step) => [
    describeStep(step, steps),
    ...step.rollback.map(
      ({ who, safe, reason }) => `The ${who} ${safe ? 'can' : 'cannot'} roll back alone: ${reason}.`,
    ),
    ...step.bridges.map(
      ({ kind, name, fails, retire }) => `Bridge (${kind}): ${name}. ${fails} To retire it: ${retire}`,
    ),
  ]);
  const aliasLines = aliases.map(({ old: oldName, new: newName, removeIn }) => {
    const removal = removeIn === null ? 'no release is set to drop the old name' : `${removeIn} drops the old name`;
    return `Alias: ${oldName} ${newName === null ? 'has no new name' : `is now ${newName}`}; ${removal}.`;
  });
  return [...stepLines, ...aliasLines];
}

export function makePlanSection(plan: RolloutPlan): Section {
  const bridgeRows = plan.steps
    .flatMap((step) => step.bridges)
    .map(({ kind, name, fails, retire }) => [[name, span('detail', kind)], fails, retire]);
  const aliasRows = plan.aliases.map(({ field, version, old: oldName, new: newName, removeIn }) => [
    `${field} in ${version}`,
    code(oldName),
    newName === null ? 'none' : code(newName),
    removeIn ?? span('warn', 'not set'),
  ]);
  const blocks: Block[] = [
    ...plan.steps.map(tabulateStep),
    { kind: 'table', title: 'Bridges', head: ['Bridge', 'How it fails', 'Retire it when'], items: bridgeRows },
    { kind: 'table', title: 'Aliases', head: ['Field', 'Old name', 'New name', 'Old dropped in'], items: aliasRows },
  ];
  return {
    id: 'plan',
    title: 'Rollout plan',
    about: 'Worked out from the cells. A bridge is what lets old and new run side by side for a time.',
    blocks: plan.steps.length > 0 ? blocks : [],
    terminalBlocks: [{ kind: 'list', items: describePlan(plan), max: Infinity }],
  };
}
