import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import { nameOf } from '../files/read.js';
import { type WriteOptions, writeUserFiles } from '../files/write.js';
import { readData } from '../files/yaml.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { shellWord } from '../problems/words.js';
import type { InitAnswer } from './answer.js';
import { changeText } from './describe.js';
import { draftOf } from './draft.js';
import { BUILDS } from './matrix-text.js';
import { type GivenSample, projectFiles } from './project-files.js';
import { type Both, both, sampleOf } from './sample.js';

const EXAMPLE: Both<Json> = [
  { number: 'INV-204', client: 'Harbour Bakery', total: 49.9 },
  { number: 'INV-204', customer: 'Harbour Bakery', total_cents: 4990, currency: 'USD' },
];

/** A sample inside the project is used where it is. Any other is copied, so that the project can be committed whole. */
function sourceOf(file: string, dir: string): GivenSample {
  const written = readData(file, true);
  const name = nameOf(file, dir);
  const inside = !name.startsWith('../') && !isAbsolute(name) && statSync(file).isFile();
  return { written, file: inside ? file : undefined };
}

/** Two names can lead to one file, through a link or on a disk that ignores case. */
function isSameFile(a: string, b: string): boolean {
  if (!existsSync(a) || !existsSync(b)) return false;
  const [first, second] = [statSync(a, { bigint: true }), statSync(b, { bigint: true })];
  return first.dev === second.dev && first.ino === second.ino;
}

/** Writes a project around `matrixFile`, drafted from two samples or else from a built-in pair. */
export function initProject(
  matrixFile: string,
  sampleFiles: Both<string> | undefined,
  options: WriteOptions,
): InitAnswer {
  const path = resolve(matrixFile);
  const given = sampleFiles && both((age) => resolve(sampleFiles[age]));
  const names = given && both((age) => nameOf(given[age]));
  const sources = both((age) =>
    given ? sourceOf(given[age], dirname(path)) : { written: EXAMPLE[age], file: undefined },
  );
  const draft = draftOf(both((age) => sampleOf(sources[age].written, names?.[age] ?? 'the example')));
  const files = projectFiles(draft, given ? 'migration' : 'invoice', sources, path);
  const inTheWay = [...files.keys()].find((file) => given?.some((sample) => isSameFile(sample, file)));
  if (inTheWay) {
    const hint = 'Move the sample, or put the project in another folder with --config.';
    throw new FourcellError('usage', `${nameOf(inTheWay)} is a sample, and init would write over it`, hint);
  }
  const existing = [...files.keys()].filter((file) => existsSync(file));
  const written = writeUserFiles(files, options);
  return {
    fourcell: 1,
    command: 'init',
    ok: true,
    file: nameOf(path),
    samples: names ? { old: names[0], new: names[1] } : null,
    fields: draft.fields.map((field) => {
      const [old, next] = field.columns;
      return { name: field.name, old: old.text, new: next.text, change: changeText(field) };
    }),
    questions: draft.questions.map(({ code, message }) => ({ code, message })),
    written: written.map((file) => nameOf(file)),
    replaced: written.filter((file) => existing.includes(file)).map((file) => nameOf(file)),
    builds: BUILDS.map((file) => nameOf(resolve(dirname(path), file))),
    next: nameOf(path) === 'matrix.yaml' ? 'fourcell run' : `fourcell run --config ${shellWord(nameOf(path))}`,
  };
}
