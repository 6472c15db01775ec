// Works out which recordings the texts of a run need, and which answers they already have.

import { resolve } from 'node:path';
import { getOwn } from '../json/value.js';
import type { Model, Project } from '../project/project.js';
import { computeRecordingKey, recordingFile } from '../project/recordings.js';
import type { ShownTexts } from '../run/recordings.js';

/** One text that a model is shown, with the answers that are recorded so far. */
export interface PlannedRecording {
  model: Model;
  text: string;
  file: string;
  answers: string[];
  samples: number;
  /** Whether `file` already records this text. If not, a file of that name holds something else. */
  isStarted: boolean;
}

/** Consumers that share a model and a folder share their recordings, so each file is listed once. */
export function planRecordings({ consumers, dir }: Project, texts: ShownTexts): PlannedRecording[] {
  const byFile = new Map<string, PlannedRecording>();
  for (const { name, model } of consumers) {
    if (!model) continue;
    for (const text of texts.get(name) ?? []) {
      const key = computeRecordingKey(model, text);
      const answers = getOwn(model.answers, key) ?? [];
      const existingFile = getOwn(model.files, key);
      const file = resolve(dir, existingFile ?? recordingFile(model, key));
      const samples = Math.max(model.samples, byFile.get(file)?.samples ?? 0);
      byFile.set(file, { model, text, file, answers: [...answers], samples, isStarted: existingFile !== undefined });
    }
  }
  return [...byFile.values()];
}
