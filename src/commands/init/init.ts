// `init` drafts a project from samples and writes its files. `makeProject` chooses what to draft. The simplest kind is
// here too: from one sample, a project that only checks a producer's output against that sample's schema.

import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { displayPath } from '../../base/files/read.js';
import { type WriteOptions, writeUserFiles } from '../../base/files/write.js';
import { toInlineYaml } from '../../base/json/text.js';
import { FourcellError } from '../../base/problems/error.js';
import { quoteForShell } from '../../base/problems/words.js';
import type { SessionOptions } from '../../engine/checks/session.js';
import { OLD } from '../../infer/columns.js';
import { readSamples } from '../../infer/samples.js';
import { type CommandLineCode, pickSpread, withCallsIfAny } from '../impact/one-build.js';
import type { InitAnswer } from './answer.js';
import { makeProjectAroundCode } from './code-project.js';
import { listProjectFiles, type ProjectText, relocateCommand, renderJson, SCHEMA_FILES } from './project-text.js';
import { renderSchema, toCheckedSample } from './sample-draft.js';
import { makeStarterProject } from './starter-project.js';

const SAMPLE_COPY = 'fixtures/sample.json';
/** The producer when no command is given. */
const PRINT_SAMPLE = ['node', '-p', `fs.readFileSync('${SAMPLE_COPY}', 'utf8')`];

async function makePinnedProject(file: string, command: string[] | undefined, dir: string): Promise<ProjectText> {
  const samples = pickSpread(await readSamples(file));
  for (const sample of samples) toCheckedSample(sample, displayPath(file));
  const commandNote = '# REVIEW: this command only prints the sample. Put the one that prints your payload there.';
  return {
    mode: 'pin',
    name: 'contract',
    lines: [
      '# REVIEW: the schema allows only the keys and types of the samples, and requires the keys that they all have.',
      'versions:',
      `  v1: { schema: ${SCHEMA_FILES[OLD]} }`,
      '',
      ...(command ? [] : [commandNote]),
      'producers:',
      `  producer: ${toInlineYaml({ command: command ? relocateCommand(dir, command) : PRINT_SAMPLE, emits: 'v1' })}`,
      '',
    ],
    files: {
      [SCHEMA_FILES[OLD]]: renderSchema(samples, [], { fields: [], side: OLD, isClosed: true }),
      ...(!command && { [SAMPLE_COPY]: renderJson(samples[0]) }),
    },
    entries: [],
  };
}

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

/** No sample gives an example project, one a check of its producer, and two a migration. */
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
  const { mode, entries, breaks, starterBuilds = [] } = project;
  const [old, next] = sampleFiles;
  const file = displayPath(path);
  const declared = entries.flatMap(({ question, fields }) => (question ? [] : fields));
  return {
    fourcell: 1,
    command: 'init',
    ok: true,
    file,
    mode,
    samples: old && next ? { old: displayPath(old), new: displayPath(next) } : null,
    breaks,
    fields: declared.map(({ declaration: _, ...field }) => field),
    questions: entries.flatMap(({ question, comment }) => (question ? { code: question, message: comment } : [])),
    written: written.map((one) => displayPath(one)),
    replaced: written.filter((one) => existing.includes(one)).map((one) => displayPath(one)),
    builds: starterBuilds.map((build) => displayPath(resolve(dir, build))),
    next: file === 'matrix.yaml' ? 'fourcell run' : `fourcell run --config ${quoteForShell(file)}`,
  };
}
