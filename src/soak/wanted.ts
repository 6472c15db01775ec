import { resolve } from 'node:path';
import { own } from '../json/value.js';
import type { Model, Project } from '../project/project.js';
import { recordingFile, recordingKey } from '../project/recordings.js';
import type { ShownTexts } from '../run/recordings.js';

/** One text that a model is shown, and how far its recording has got. */
export interface Wanted {
  model: Model;
  text: string;
  file: string;
  answers: string[];
  samples: number;
  /** Whether `file` is this text's recording already. If not, any file of that name holds something else. */
  begun: boolean;
}

/** Consumers that share a model and a folder share their recordings, so each file is listed once. */
export function wantedBy({ consumers, dir }: Project, texts: ShownTexts): Wanted[] {
  const byFile = new Map<string, Wanted>();
  for (const { name, model } of consumers) {
    if (!model) continue;
    for (const text of texts.get(name) ?? []) {
      const key = recordingKey(model, text);
      const [answers = [], held] = [own(model.answers, key), own(model.files, key)];
      const file = resolve(dir, held ?? recordingFile(model, key));
      const samples = Math.max(model.samples, byFile.get(file)?.samples ?? 0);
      byFile.set(file, { model, text, file, answers: [...answers], samples, begun: held !== undefined });
    }
  }
  return [...byFile.values()];
}
