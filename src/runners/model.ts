// Runs a build whose consumer is a language model. It renders the payload as a prompt, and looks up the recorded
// answers to exactly that text. It never calls a model.

import { tryParseJson } from '../base/json/text.js';
import { getOwn } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { maskText } from '../base/problems/secrets.js';
import type { Entry, Model, ModelCode } from '../project/project.js';
import { computeRecordingKey } from '../project/stored-files.js';
import { moduleRunner } from './module.js';
import type { ModelResult, Result } from './result.js';
import { findConsumer, type Runner, type RunnerInput, type RunnerOptions, toResult } from './runner.js';

/** Without `decide`, an answer is the reading: parsed if it is JSON, and otherwise as text. */
function parseAnswer(answer: string): Result {
  const parsed = tryParseJson(answer);
  return toResult(parsed === undefined ? answer : parsed);
}

export function modelRunner(code: ModelCode, setting: RunnerOptions): Runner {
  const model = findConsumer(setting)?.model as Model;
  const runExport = (entry: Entry): Runner => moduleRunner({ kind: 'module', entry, asText: false }, setting);
  const render = runExport(code.render);
  const decide = code.decide && runExport(code.decide);
  const lookUpAnswers = async (text: string, { context }: RunnerInput): Promise<ModelResult> => {
    const answers = getOwn(model.answers, computeRecordingKey(model, text)) ?? [];
    const samples = decide
      ? await decide.read(answers.map((payload) => ({ payload, context })))
      : answers.map(parseAnswer);
    return {
      kind: 'model',
      text,
      samples: samples as ModelResult['samples'],
      incomplete: answers.length < model.samples,
    };
  };
  return {
    async start() {
      await render.start();
      await decide?.start();
    },
    async dispose() {},
    async read(inputs) {
      const results: Result[] = [];
      for (const [i, rendered] of (await render.read(inputs)).entries()) {
        if (rendered.kind !== 'reading') results.push(rendered);
        else if (typeof rendered.reading === 'string')
          results.push(await lookUpAnswers(maskText(rendered.reading), inputs[i] as RunnerInput));
        else {
          const message = `${setting.name}: render returned no text`;
          throw new FourcellError('opaque-reading', message, 'Return the prompt as a string.');
        }
      }
      return results;
    },
  };
}
