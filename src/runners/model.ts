import { tryParseJson } from '../json/parse.js';
import { own } from '../json/value.js';
import type { Result, Shown } from '../judge/result.js';
import { FourcellError } from '../problems/error.js';
import { maskText } from '../problems/secrets.js';
import type { Entry, Model, ModelCode } from '../project/project.js';
import { recordingKey } from '../project/recordings.js';
import { moduleRunner } from './module.js';
import type { Setting } from './runner.js';
import { type Input, type Runner, resultOf } from './runner.js';

/** Renders each payload, and looks up what the model answered to exactly that text. It calls no model. */
export function modelRunner(code: ModelCode, setting: Setting): Runner {
  const { name, project } = setting;
  const model = project.consumers.find(({ builds }) => builds.some(({ id }) => id === name))?.model as Model;
  const runnerOf = (entry: Entry): Runner => moduleRunner({ kind: 'module', entry, asText: false }, setting);
  const [render, decide] = [runnerOf(code.render), code.decide && runnerOf(code.decide)];
  const answersTo = async (text: string, { context }: Input): Promise<Shown> => {
    const answers = own(model.answers, recordingKey(model, text)) ?? [];
    const samples = decide
      ? await decide.read(answers.map((payload) => ({ payload, context })))
      : answers.map((answer) => {
          const parsed = tryParseJson(answer);
          return resultOf(parsed === undefined ? answer : parsed);
        });
    return { kind: 'model', text, samples: samples as Shown['samples'], incomplete: answers.length < model.samples };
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
          results.push(await answersTo(maskText(rendered.reading), inputs[i] as Input));
        else
          throw new FourcellError(
            'opaque-reading',
            `${name}: render returned no text`,
            'Return the prompt as a string.',
          );
      }
      return results;
    },
  };
}
