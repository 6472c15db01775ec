import type { Judged } from '../judge/rule.js';
import type { ModelEvidence } from './answer.js';

async function diffOf(before: string, after: string): Promise<string> {
  const { structuredPatch } = await import('diff');
  // The limit is on edits, not on time, so that the same texts always give the same diff.
  const patch = structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', { context: 2, maxEditLength: 2000 });
  const marked = (sign: string, text: string): string[] => text.split('\n').map((line) => sign + line);
  const lines = patch?.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  return (lines ?? [...marked('-', before), ...marked('+', after)]).join('\n');
}

/** What a model was shown, against the text of the unchanged scenario. Undefined for any other build. */
export async function modelEvidence(
  { rule, run, verdict }: Judged,
  leaked: string[],
): Promise<ModelEvidence | undefined> {
  if (run.result.kind !== 'model') return undefined;
  const { text, samples } = run.result;
  const { baseTexts = [] } = rule;
  const [reference = text] = baseTexts;
  return {
    text,
    diff: text === reference ? null : await diffOf(reference, text),
    samples: samples.length,
    agreed: verdict.agreed ?? 0,
    leaked: text === reference ? [] : leaked,
  };
}
