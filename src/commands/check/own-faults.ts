// Finds how a consumer's new build fails whatever the producer does: it refuses, or it no longer finds a value.

import { formatPath, type Path } from '../../base/json/path.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { closeEmbeddedJson } from '../../project/fields/embedded.js';
import { toReportable } from '../../runners/reading.js';
import type { ChangeWitness } from '../impact/answer.js';
import { describeResult } from '../impact/cell-changes.js';
import type { Misreading, ProbedBuild } from '../impact/trial.js';
import { findLooseParts, type LoosePart } from './loose-parts.js';
import type { ExaminedBuild } from './mended.js';

export interface OwnFault {
  path: string;
  build: string;
  witness: Omit<ChangeWitness, 'waived' | 'finding'>;
}

/** Finds a pair that the base build read, and of which the new build refuses both halves. */
async function findNewRefusal(base: ProbedBuild, head: ProbedBuild): Promise<Misreading | undefined> {
  for (const { old, next, context } of base.upgrade.pairs) {
    const after = await head.prober.read(next, context);
    if (after.result.kind === 'reading') continue;
    const before = await base.prober.read(old, context);
    if (before.result.kind === 'reading' && (await head.prober.read(old, context)).result.kind !== 'reading')
      return { before, after };
  }
  return undefined;
}

function describeLoosePart(build: string, loose: LoosePart): Problem {
  const { node, part, unsentKey } = loose;
  const what = part.length > 0 ? `\`${formatPath(part)}\` in the reading of ${build}` : `the reading of ${build}`;
  const instead =
    unsentKey === undefined
      ? 'or on anything else in the payload'
      : `but on \`${unsentKey}\`, which the producer does not send`;
  return {
    code: 'reads-unsent-key',
    message: `${what} no longer depends on \`${formatPath(node.path)}\`, ${instead}`,
    hint: 'Make it fall back on the key that is sent, or make the producer send the new one first.',
  };
}

export async function findOwnFaults(base: ExaminedBuild, head: ExaminedBuild): Promise<OwnFault[]> {
  const { project, build } = head.cell;
  const makeFault = (path: Path, { before, after }: Misreading, problem: Problem): OwnFault => {
    const [expected, actual] = [before, after].map(({ result }) =>
      result.kind === 'reading' ? toReportable(result.reading) : undefined,
    );
    const witness = {
      build: build.id,
      payload: closeEmbeddedJson(project, 'new', after.payload),
      expected,
      actual,
      problem,
    };
    return { path: formatPath(path), build: build.id, witness };
  };
  const refusal = await findNewRefusal(base.probed, head.probed);
  if (refusal) {
    const message = `${build.id} does not read a payload that ${base.cell.build.id} reads: ${describeResult(refusal.after.result)}`;
    return [
      makeFault([], refusal, {
        code: 'refuses-samples',
        message,
        hint: 'Make it accept what the producer sends today.',
      }),
    ];
  }
  const misread = [...base.misreadings.keys()];
  const loose = await findLooseParts(base.probed, head.probed, (node) =>
    misread.some((change) => node.isInside(change.node)),
  );
  return loose.map((one) => makeFault(one.node.path, one, describeLoosePart(build.id, one)));
}
