// Finds what a producer breaks whoever reads it: a status that changed, a call that fails, a tool that is gone. Where no
// consumer is named, a key that is gone or retyped counts too.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { equal } from '../../base/json/compare.js';
import { formatPath } from '../../base/json/path.js';
import { stringify } from '../../base/json/text.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { registerCleanup } from '../../base/process/cleanup.js';
import type { PathChange } from '../../infer/changes.js';
import type { Change } from '../impact/answer.js';
import { Upgrade } from '../impact/trial.js';
import type { ProducerPairs } from './producer-pairs.js';
import type { ProducerRun } from './producer-run.js';

export interface ProducerBreak extends Problem {
  /** What to name in order to accept it. */
  subject: string;
}

type Tools = NonNullable<ProducerRun['tools']>;

const KEEP_OLD_CALLERS = 'Keep it working for the callers that are deployed.';

function findReplyBreaks(name: string, { atBase, now }: ProducerPairs): ProducerBreak[] {
  return atBase.records.flatMap(({ reply: before }, i): ProducerBreak[] => {
    const after = now.records[i]?.reply;
    if (!before || !after) return [];
    const isBroken = atBase.tools ? before.worked && !after.worked : before.outcome !== after.outcome;
    const message = `${name} answers ${before.to} with ${after.outcome}, and at the base with ${before.outcome}`;
    return isBroken ? [{ subject: before.to, code: 'producer-breaks', message, hint: KEEP_OLD_CALLERS }] : [];
  });
}

/** Asks `diff` about the tools whose input schema has changed. It reads tool sets from files. */
async function diffToolInputs(before: Tools, after: Tools): Promise<{ tool: string; reason: string }[]> {
  const { diffSchemas } = await import('../../schema/diff/diff-schemas.js');
  const folder = mkdtempSync(join(tmpdir(), 'fourcell-tools-'));
  const removeFolder = registerCleanup(() => rmSync(folder, { recursive: true, force: true }));
  const save = (name: string, tools: Tools): string => {
    writeFileSync(join(folder, name), stringify({ tools }));
    return join(folder, name);
  };
  try {
    const { parts = [] } = await diffSchemas(save('base.json', before), save('new.json', after));
    return parts
      .filter(({ ok }) => !ok)
      .map(({ name, witnesses, undecided = [] }) => ({
        tool: name.replace(/ input$/, ''),
        reason: witnesses[0]?.reason ?? `it could not be compared at ${undecided.join(', ')}`,
      }));
  } finally {
    removeFolder();
  }
}

async function findToolBreaks(name: string, before: Tools, after: Tools): Promise<ProducerBreak[]> {
  const findIn = (tools: Tools, tool: Tools[number]): Tools[number] | undefined =>
    tools.find((one) => one.name === tool.name);
  const listChanged = (tools: Tools, others: Tools): Tools =>
    tools.filter((tool) => !equal(tool.inputSchema, (findIn(others, tool) ?? tool).inputSchema));
  const makeBreak = (subject: string, message: string): ProducerBreak => ({
    subject,
    code: 'producer-breaks',
    message,
    hint: KEEP_OLD_CALLERS,
  });
  const gone = before.filter((tool) => !findIn(after, tool));
  const changed = listChanged(before, after);
  const refusing = changed.length > 0 ? await diffToolInputs(changed, listChanged(after, before)) : [];
  return [
    ...gone.map((tool) => makeBreak(tool.name, `${name} no longer has the tool ${tool.name}`)),
    ...refusing.map(({ tool, reason }) =>
      makeBreak(tool, `the tool ${tool} of ${name} no longer takes what it took: ${reason}`),
    ),
  ];
}

/** One break for each request or tool. A tool's schema says more than the error of a call to it, so it comes first. */
export async function findServerBreaks(name: string, pairs: ProducerPairs): Promise<ProducerBreak[]> {
  const all = [
    ...(await findToolBreaks(name, pairs.atBase.tools ?? [], pairs.now.tools ?? [])),
    ...findReplyBreaks(name, pairs),
  ];
  return all.filter((one, i) => all.findIndex(({ subject }) => subject === one.subject) === i);
}

/** Items of a list are paired by position. If its length has changed, a key that some items still have may only seem gone. */
function comesFromShiftedList({ kind, node }: PathChange): boolean {
  const { old, next } = node.parent ?? node;
  return kind === 'removed' && node.next.values.length > 0 && old.values.length !== next.values.length;
}

/** The changes of a producer that no consumer reads. Each that would break most readers comes with its break. */
export function judgeOwnChanges(
  name: string,
  { project, samples }: ProducerPairs,
): { change: Change; broken?: ProducerBreak }[] {
  const { changes } = new Upgrade(project, 'old', 'new', samples, new Set(), true);
  return changes
    .filter((change) => !change.isDoubtful && !comesFromShiftedList(change))
    .map(({ node, kind, detail, movedTo: destination }) => {
      const path = formatPath(node.path);
      const movedTo = destination && formatPath(destination.path);
      const change: Change = {
        from: 'old',
        to: 'new',
        path,
        kind,
        movedTo,
        detail,
        seenIn: ['samples'],
        field: null,
        readBy: [],
        ok: true,
      };
      if (kind !== 'removed' && kind !== 'retyped' && kind !== 'optional') return { change };
      const what = { removed: 'is gone', retyped: `changes from ${detail}`, optional: detail }[kind];
      const hint = 'Keep sending it as before, or name the code that reads it, so that its real readings decide.';
      return {
        change,
        broken: {
          subject: path,
          code: 'producer-breaks',
          message: `\`${path}\` ${what} in the output of ${name}`,
          hint,
        },
      };
    });
}
