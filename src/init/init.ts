// `init` drafts a project from samples and writes its files. What it drafts depends on what it is given: see `makeProject`.

import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { SessionOptions } from '../checks/session.js';
import { displayPath } from '../files/read.js';
import { type WriteOptions, writeUserFiles } from '../files/write.js';
import { type CommandLineCode, withCallsIfAny } from '../impact/lone-code.js';
import { FourcellError } from '../problems/error.js';
import { quoteForShell } from '../problems/words.js';
import type { InitAnswer } from './answer.js';
import { makeProjectAroundCode } from './around-code.js';
import { makePinnedProject } from './pinned.js';
import { listProjectFiles, type ProjectText } from './project-files.js';
import { makeStarterProject } from './starters.js';

export interface InitOptions extends WriteOptions, SessionOptions {
  /** With two samples, the code that reads them. With one, the command that prints it. */
  code?: CommandLineCode | undefined;
}

/** Two names can lead to one file, through a link or on a disk that ignores case. */
function isSameFile(a: string, b: string): boolean {
  if (!existsSync(a) || !existsSync(b)) return false;
  const first = statSync(a, { bigint: true });
  const second = statSync(b, { bigint: true });
  return first.dev === second.dev && first.ino === second.ino;
}

function makeProject([old, next]: string[], dir: string, options: InitOptions): Promise<ProjectText> {
  if (old === undefined) return makeStarterProject(undefined, dir);
  if (next === undefined) return makePinnedProject(old, options.code?.build.command, dir);
  if (!options.code) return makeStarterProject([old, next], dir);
  return withCallsIfAny(options.code, (code) => makeProjectAroundCode([old, next], code, dir, options));
}

export async function initProject(matrixFile: string, samples: string[], options: InitOptions): Promise<InitAnswer> {
  const path = resolve(matrixFile);
  const dir = dirname(path);
  const sampleFiles = samples.map((sample) => resolve(sample));
  const project = await makeProject(sampleFiles, dir, options);
  const files = listProjectFiles(project, path);
  const overwritten = [...files.keys()].find((file) => sampleFiles.some((sample) => isSameFile(sample, file)));
  if (overwritten) {
    const hint = 'Move the sample, or put the project in another folder with --config.';
    throw new FourcellError('usage', `${displayPath(overwritten)} is a sample, and init would write over it`, hint);
  }
  const existing = [...files.keys()].filter((file) => existsSync(file));
  const written = writeUserFiles(files, options);
  const { mode, fields, questions, breaks, starterBuilds = [] } = project;
  const [old, next] = sampleFiles;
  return {
    fourcell: 1,
    command: 'init',
    ok: true,
    file: displayPath(path),
    mode,
    samples: old && next ? { old: displayPath(old), new: displayPath(next) } : null,
    breaks,
    fields,
    questions,
    written: written.map((file) => displayPath(file)),
    replaced: written.filter((file) => existing.includes(file)).map((file) => displayPath(file)),
    builds: starterBuilds.map((file) => displayPath(resolve(dir, file))),
    next:
      displayPath(path) === 'matrix.yaml'
        ? 'fourcell run'
        : `fourcell run --config ${quoteForShell(displayPath(path))}`,
  };
}
