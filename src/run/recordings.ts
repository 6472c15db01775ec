// Finds the recorded model answers that no check uses any more.

import type { Risk } from '../evidence/finding.js';
import { counted, list } from '../problems/words.js';
import type { Project } from '../project/project.js';
import { recordingKey } from '../project/recordings.js';

/** For each model consumer, by name, every text that its checks used. */
export type ShownTexts = Map<string, Set<string>>;

/** Lists the unused recordings, as paths relative to the matrix file. */
export function unusedRecordings({ consumers, files }: Project, texts: ShownTexts): string[] {
  const used = new Set(
    consumers.flatMap(({ name, model }) =>
      model ? [...(texts.get(name) ?? [])].map((text) => recordingKey(model, text)) : [],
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
  const unused = unusedRecordings(project, texts);
  if (unused.length === 0) return [];
  return [
    {
      code: 'unused-recording',
      message: `No check uses ${counted(unused.length, 'recording')}: ${list(unused, 'and', 3)}`,
    },
  ];
}
