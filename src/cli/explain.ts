// The `explain` command.
import { FourcellError } from '../problems/error.js';
import { readExplanations } from '../problems/pages.js';
import { suggestName } from '../problems/words.js';
import type { Answer } from '../report/answers.js';
import type { Call } from './call.js';

export default async function explainCode({ args: [code = ''] }: Call): Promise<Answer> {
  const pages = readExplanations();
  const text = pages.get(code);
  if (text === undefined)
    throw new FourcellError('usage', `there is no code named ${code}`, suggestName(code, [...pages.keys()]));
  return { fourcell: 1, command: 'explain', ok: true, code, text };
}
