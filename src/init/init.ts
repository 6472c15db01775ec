import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { SessionOptions } from '../checks/session.js';
import { nameOf } from '../files/read.js';
import { type WriteOptions, writeUserFiles } from '../files/write.js';
import { type LoneCode, withCallsIfAny } from '../impact/lone-code.js';
import { FourcellError } from '../problems/error.js';
import { shellWord } from '../problems/words.js';
import type { InitAnswer } from './answer.js';
import { aroundCode } from './around-code.js';
import { pinned } from './pinned.js';
import { projectFiles } from './project-files.js';
import { withStarters } from './starters.js';

export interface InitOptions extends WriteOptions, SessionOptions {
  /** With two samples, the code that reads them. With one, the command that prints it. */
  code?: LoneCode | undefined;
}

/** Two names can lead to one file, through a link or on a disk that ignores case. */
function isSameFile(a: string, b: string): boolean {
  if (!existsSync(a) || !existsSync(b)) return false;
  const [first, second] = [statSync(a, { bigint: true }), statSync(b, { bigint: true })];
  return first.dev === second.dev && first.ino === second.ino;
}

/** Writes a project around `matrixFile`, drafted from up to two samples. */
export async function initProject(matrixFile: string, samples: string[], options: InitOptions): Promise<InitAnswer> {
  const [path, given] = [resolve(matrixFile), samples.map((sample) => resolve(sample))];
  const [dir, [old, next]] = [dirname(path), given];
  const drafting =
    old === undefined
      ? await withStarters(undefined, dir)
      : next === undefined
        ? await pinned(old, options.code?.build.command, dir)
        : options.code
          ? await withCallsIfAny(options.code, (code) => aroundCode([old, next], code, dir, options))
          : await withStarters([old, next], dir);
  const { mode, fields, questions, breaks, starters = [] } = drafting;
  const files = projectFiles(drafting, path);
  const inTheWay = [...files.keys()].find((file) => given.some((sample) => isSameFile(sample, file)));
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
    mode,
    samples: old && next ? { old: nameOf(old), new: nameOf(next) } : null,
    breaks,
    fields,
    questions,
    written: written.map((file) => nameOf(file)),
    replaced: written.filter((file) => existing.includes(file)).map((file) => nameOf(file)),
    builds: starters.map((file) => nameOf(resolve(dir, file))),
    next: nameOf(path) === 'matrix.yaml' ? 'fourcell run' : `fourcell run --config ${shellWord(nameOf(path))}`,
  };
}
