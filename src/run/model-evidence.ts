// Shows how the text that a model gets in one check differs from that of the unchanged scenario.

import type { Judged } from '../judge/rule.js';
import type { ModelEvidence } from './answer.js';

async function makeUnifiedDiff(before: string, after: string): Promise<string> {
  const { structuredPatch } = await import('diff');
  // The limit is on edits, not on time, so that the same texts always give the same diff.
  const patch = structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', { context: 2, maxEditLength: 2000 });
  const markLines = (sign: string, text: string): string[] => text.split('\n').map((line) => sign + line);
  const lines = patch?.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  return (lines ?? [...markLines('-', before), ...markLines('+', after)]).join('\n');
}

/** Undefined if the build is not a model. */
export async function makeModelEvidence(
  { rule, run, verdict }: Judged,
  leaked: string[],
): Promise<ModelEvidence | undefined> {
  if (run.result.kind !== 'model') return undefined;
  const { text, samples } = run.result;
  const { baseTexts = [] } = rule;
  const [reference = text] = baseTexts;
  return {
    text,
    diff: text === reference ? null : await makeUnifiedDiff(reference, text),
    samples: samples.length,
    agreed: verdict.agreed ?? 0,
    leaked: text === reference ? [] : leaked,
  };
}
