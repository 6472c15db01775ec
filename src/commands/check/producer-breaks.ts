// Judges a producer whoever reads it: a status that changed, a call that fails, a tool that is gone, or no record at
// all. Where no consumer is named, a key that is gone or retyped counts too.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { uniqueBy } from '../../base/collections.js';
import { equal } from '../../base/json/compare.js';
import { formatPath } from '../../base/json/path.js';
import { stringify } from '../../base/json/text.js';
import { formatList } from '../../base/problems/words.js';
import { registerCleanup } from '../../base/process/cleanup.js';
import { makeGeneralFinding, type Risk } from '../../engine/evidence/finding.js';
import type { PathChange } from '../../infer/changes.js';
import type { CheckProducer } from '../../project/read-check.js';
import type { Change } from '../impact/answer.js';
import { Upgrade } from '../impact/trial.js';
import { isAccepted, makeObstacle, type Obstacle } from './answer.js';
import type { ToolSchemas } from './produce-task.js';
import { type ProducerPairs, toSamples } from './producer-pairs.js';

const KEEP_OLD_CALLERS = 'Keep it working for the callers that are deployed.';
const KEEP_SENDING = 'Keep sending it as before, or name the code that reads it, so that its real readings decide.';

function makeBreak({ name, line }: CheckProducer, subject: string, message: string, hint: string): Obstacle {
  return makeObstacle(name, { code: 'producer-breaks', message, hint, cells: [], count: 1, line }, 'none', subject);
}

/** Asks `diff` which tools refuse an input that they took, and why. It reads tool sets from files. */
async function findRefusingTools(before: ToolSchemas, after: ToolSchemas): Promise<{ tool: string; reason: string }[]> {
  const changed = [...before.keys()].filter((tool) => after.has(tool) && !equal(before.get(tool), after.get(tool)));
  if (changed.length === 0) return [];
  const { diffSchemas } = await import('../../schema/diff/diff-schemas.js');
  const folder = mkdtempSync(join(tmpdir(), 'fourcell-tools-'));
  const removeFolder = registerCleanup(() => rmSync(folder, { recursive: true, force: true }));
  const save = (file: string, schemas: ToolSchemas): string => {
    const tools = changed.map((name) => ({ name, inputSchema: schemas.get(name) }));
    writeFileSync(join(folder, file), stringify({ tools }));
    return join(folder, file);
  };
  const { parts = [] } = await diffSchemas(save('base.json', before), save('new.json', after)).finally(removeFolder);
  return parts
    .filter(({ ok }) => !ok)
    .map(({ name, witnesses, undecided = [] }) => ({
      tool: name.replace(/ input$/, ''),
      reason: witnesses[0]?.reason ?? `it could not be compared at ${undecided.join(', ')}`,
    }));
}

/** One break for each request or tool. A tool's schema says more than the error of a call to it, so it comes first. */
export async function findServerBreaks({ producer, atBase, now }: ProducerPairs): Promise<Obstacle[]> {
  const { name } = producer;
  const breaks: Obstacle[] = [];
  const report = (subject: string, message: string): void =>
    void breaks.push(makeBreak(producer, subject, message, KEEP_OLD_CALLERS));
  if (atBase.tools && now.tools) {
    for (const tool of atBase.tools.keys()) {
      if (!now.tools.has(tool)) report(tool, `${name} no longer has the tool ${tool}`);
    }
    for (const { tool, reason } of await findRefusingTools(atBase.tools, now.tools)) {
      report(tool, `the tool ${tool} of ${name} no longer takes what it took: ${reason}`);
    }
  }
  for (const [i, { reply: before }] of atBase.records.entries()) {
    const after = now.records[i]?.reply;
    if (!before || !after) continue;
    const isBroken = atBase.tools ? before.worked && !after.worked : before.outcome !== after.outcome;
    const message = `${name} answers ${before.to} with ${after.outcome}, and at the base with ${before.outcome}`;
    if (isBroken) report(before.to, message);
  }
  return uniqueBy(breaks, ({ subject }) => subject);
}

/** A producer that gave no pair is never a pass. `breaks` are its server's. */
export function findNothingTested({ producer, atBase, now, count }: ProducerPairs, breaks: Obstacle[]): Obstacle[] {
  const { name, line } = producer;
  const report = (message: string, hint: string): Obstacle[] => [
    makeObstacle(name, { ...makeGeneralFinding('untested', `${message}, so nothing was tested`, hint), line }, 'none'),
  ];
  const replies = atBase.records.flatMap(({ reply }) => reply ?? []);
  if (replies[0] && !replies.some(({ worked }) => worked)) {
    const message = `nothing that ${name} was asked worked at the base (${replies[0].to} gave ${replies[0].outcome})`;
    return report(message, 'Ask it for something that it has at the base too.');
  }
  if (count > 0) return [];
  if (replies.length > 0) {
    // If the only request now fails, that break says why nothing was compared.
    const hint = 'Ask it for something that has a body at both commits.';
    return breaks.length > 0 ? [] : report(`${name} gave no reply that could be compared`, hint);
  }
  const where = atBase.records.length > 0 ? ' in the working tree' : now.records.length > 0 ? ' at the base' : '';
  const hint = 'It must print JSON or JSON Lines, or return a value, at both commits.';
  return report(`${name} gave no record${where}`, hint);
}

export function listProducerRisks({ producer: { name }, count, leftOut }: ProducerPairs, isRead: boolean): Risk[] {
  const risks: Risk[] = [];
  const unpaired = { 'at the base': leftOut.onlyAtBase, 'in the working tree': leftOut.onlyNow };
  for (const [where, records] of Object.entries(unpaired)) {
    const message = `${name} gives ${formatList(records, 'and', 8)} only ${where}, so there was nothing to compare with`;
    if (records.length > 0 && count > 0) risks.push({ code: 'unpaired-records', message });
  }
  const message = `No consumer reads ${name}, so only its own changes were judged: a key that is gone or retyped`;
  return isRead ? risks : [...risks, { code: 'not-judged', message }];
}

/** Items of a list are paired by position. If its length has changed, a key that some items still have may only seem gone. */
function comesFromShiftedList({ kind, node }: PathChange): boolean {
  const { old, next } = node.parent ?? node;
  return kind === 'removed' && node.next.values.length > 0 && old.values.length !== next.values.length;
}

/** The changes of a producer that no consumer reads. Each that would break most readers is an obstacle too. */
export function judgeOwnChanges(
  pairs: ProducerPairs,
  accepted: string[],
): { changes: Change[]; obstacles: Obstacle[] } {
  const { producer, project } = pairs;
  const upgrade = new Upgrade(project, 'old', 'new', toSamples(pairs, {}), new Set(), true);
  const obstacles: Obstacle[] = [];
  const judgeChange = ({ node, kind, detail, movedTo }: PathChange): Change => {
    const path = formatPath(node.path);
    const found = { from: 'old', to: 'new', path, kind, movedTo: movedTo && formatPath(movedTo.path), detail };
    const change: Change = { ...found, seenIn: ['samples'], field: null, readBy: [], ok: true };
    if (kind !== 'removed' && kind !== 'retyped' && kind !== 'optional') return change;
    const what = { removed: 'is gone', retyped: `changes from ${detail}`, optional: detail }[kind];
    const obstacle = makeBreak(producer, path, `\`${path}\` ${what} in the output of ${producer.name}`, KEEP_SENDING);
    obstacles.push(obstacle);
    return isAccepted(path, accepted) ? { ...change, waived: true } : { ...change, ok: false, finding: obstacle.id };
  };
  const certain = upgrade.changes.filter((change) => !change.isDoubtful && !comesFromShiftedList(change));
  return { changes: certain.map(judgeChange), obstacles };
}
