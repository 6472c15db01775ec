// Finds the recorded model answers that no check uses any more.

import type { Risk } from '../evidence/finding.js';
import { formatCount, formatList } from '../problems/words.js';
import type { Project } from '../project/project.js';
import { computeRecordingKey } from '../project/recordings.js';

/** For each model consumer, by name, every text that its checks used. */
export type ShownTexts = Map<string, Set<string>>;

/** Lists the unused recordings, as paths relative to the matrix file. */
export function listUnusedRecordings({ consumers, files }: Project, texts: ShownTexts): string[] {
  const used = new Set(
    consumers.flatMap(({ name, model }) =>
      model ? [...(texts.get(name) ?? [])].map((text) => computeRecordingKey(model, text)) : [],
    ),
  );
  const inUse = new Set(
    consumers.flatMap(({ model }) =>
      Object.entries(model?.files ?? {}).flatMap(([key, path]) => (used.has(key) ? [path] : [])),
    ),
  );
  return files.filter(({ role, path }) => role === 'recording' && !inUse.has(path)).map(({ path }) => path);
}

export function listRecordingRisks(project: Project, texts: ShownTexts): Risk[] {
  const unused = listUnusedRecordings(project, texts);
  if (unused.length === 0) return [];
  return [
    {
      code: 'unused-recording',
      message: `No check uses ${formatCount(unused.length, 'recording')}: ${formatList(unused, 'and', 3)}`,
    },
  ];
}
