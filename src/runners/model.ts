// Runs a build whose consumer is a language model. It renders the payload as a prompt, and looks up the recorded
// answers to exactly that text. It never calls a model.

import { tryParseJson } from '../base/json/text.js';
import { getOwn } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { maskText } from '../base/problems/secrets.js';
import type { Model, ModelCode } from '../project/project.js';
import { computeRecordingKey } from '../project/stored-files.js';
import { startModuleRunner } from './module.js';
import type { ModelResult, Result } from './result.js';
import {
  findConsumer,
  type ReadOne,
  type Runner,
  type RunnerOptions,
  readEachWith,
  toReadOne,
  toResult,
} from './runner.js';

/** Without `decide`, an answer is the reading: parsed if it is JSON, and otherwise as text. */
function parseAnswer(answer: string): Result {
  const parsed = tryParseJson(answer);
  return toResult(parsed === undefined ? answer : parsed);
}

export async function startModelRunner(code: ModelCode, options: RunnerOptions): Promise<Runner> {
  const model = findConsumer(options)?.model as Model;
  const render = toReadOne(await startModuleRunner({ entry: code.render }, options));
  const decide = code.decide && (await startModuleRunner({ entry: code.decide }, options));
  const readOne: ReadOne = async (input) => {
    const rendered = await render(input);
    if (rendered.kind !== 'reading') return rendered;
    if (typeof rendered.reading !== 'string') {
      const message = `${options.name}: render returned no text`;
      throw new FourcellError('opaque-reading', message, 'Return the prompt as a string.');
    }
    const text = maskText(rendered.reading);
    const answers = getOwn(model.answers, computeRecordingKey(model, text)) ?? [];
    const results = decide
      ? await decide.read(answers.map((payload) => ({ payload, context: input.context })))
      : answers.map(parseAnswer);
    const samples = results as ModelResult['samples'];
    return { kind: 'model', text, samples, incomplete: answers.length < model.samples };
  };
  return { read: readEachWith(readOne) };
}
