// Works out what a replay reads: which sources, which files of each, and which of their bytes belong to one shard.

import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { sumBy } from '../../base/collections.js';
import { displayPath, sha256, withFileErrors } from '../../base/files/read.js';
import { FourcellError } from '../../base/problems/error.js';
import { compareText, formatList, suggestName } from '../../base/problems/words.js';
import type { Project, TraceSource } from '../../project/project.js';
import type { ByteRange, TraceInput } from '../../traces/piece.js';
import { readFileRange } from '../../traces/unpack.js';

const HASHED_BYTES = 4096;

/** One input of one source. */
export interface PlannedInput {
  /** The index of its source among the chosen ones. */
  source: number;
  input: TraceInput;
  /** Its size in bytes, as stored. Undefined for a command or a pipe. */
  size: number | undefined;
  /** The bytes that fall to this shard. */
  range?: ByteRange;
}

export interface TraceChoice {
  /** Files or globs that replace the source's own, relative to the current folder. `-` is stdin. */
  files?: readonly string[] | undefined;
  /** The one source to replay. */
  source?: string | undefined;
  /** What `-` reads. The default is the process's stdin. */
  stdin?: NodeJS.ReadableStream | undefined;
}

/** For files named on the command line when the matrix file declares no source: each line is a payload. */
export const PAYLOAD_PER_LINE_SOURCE: TraceSource = {
  name: 'files',
  files: [],
  where: [],
  consumerPaths: [],
  ignoreLabels: [],
  redact: [],
  tolerate: {},
  trafficOnly: false,
};

/** The sources to replay, given `--source` and the files on the command line. */
export function chooseSources({ traces, file }: Project, { files = [], source }: TraceChoice): TraceSource[] {
  const names = traces.map(({ name }) => name);
  if (source !== undefined) {
    if (names.includes(source)) return traces.filter(({ name }) => name === source);
    throw new FourcellError('usage', `there is no trace source named ${source}`, suggestName(source, names));
  }
  if (files.length === 0) {
    if (traces.length > 0) return traces;
    const hint = 'Add a source under traces, or name the files to replay.';
    throw new FourcellError('usage', `${file} declares no traces`, hint);
  }
  const withPayloads = traces.filter(({ trafficOnly }) => !trafficOnly);
  if (traces.length < 2) return [traces[0] ?? PAYLOAD_PER_LINE_SOURCE];
  if (withPayloads.length === 1) return withPayloads;
  const hint = `Add --source with ${formatList(names, 'or')}.`;
  throw new FourcellError('usage', 'these files could belong to several sources', hint);
}

/** The name of an existing file is taken as it is, so that brackets in it are not read as a glob. */
function expandGlob(pattern: string, base: string): string[] {
  const path = resolve(base, pattern);
  if (existsSync(path) && !statSync(path).isDirectory()) return [path];
  const found = globSync(pattern, { cwd: base, absolute: true });
  if (found.length > 0) return found.map((file) => resolve(file)).sort(compareText);
  const hint = 'Check the path. In the matrix file it is relative to that file.';
  throw new FourcellError('not-found', `no file matches ${displayPath(path)}`, hint);
}

function listInputsOfSource({ dir }: Project, source: TraceSource, { files = [], stdin }: TraceChoice): TraceInput[] {
  const { name, command } = source;
  if (files.length === 0 && command) return [{ name: `(${name})`, command, cwd: dir }];
  const patterns = files.length > 0 ? files : source.files;
  if (patterns.length === 0) {
    const hint = 'Give it one, or name the files to replay.';
    throw new FourcellError('usage', `the source ${name} has neither files nor a command`, hint);
  }
  const base = files.length > 0 ? process.cwd() : dir;
  const paths = new Set(patterns.flatMap((pattern) => (pattern === '-' ? [pattern] : expandGlob(pattern, base))));
  return [...paths].map((file) =>
    file === '-' ? { name: '(stdin)', stream: stdin ?? process.stdin } : { name: displayPath(file, dir), file },
  );
}

export function listInputs(project: Project, sources: readonly TraceSource[], choice: TraceChoice): PlannedInput[] {
  return sources.flatMap((source, index) =>
    listInputsOfSource(project, source, choice).map((input) => {
      const stats = 'file' in input ? withFileErrors(input.file, () => statSync(input.file)) : undefined;
      return { source: index, input, size: stats?.isFile() ? stats.size : undefined };
    }),
  );
}

/** Traces are only ever read, so a file that is to be written must be none of them, under any name. */
export function assertNotTrace(output: string, inputs: readonly PlannedInput[]): void {
  if (!existsSync(output)) return;
  const real = realpathSync(output);
  const files = inputs.flatMap(({ input, size }) => ('file' in input && size !== undefined ? input.file : []));
  if (!files.some((file) => realpathSync(file) === real)) return;
  const message = `${displayPath(output)} is itself one of the traces`;
  throw new FourcellError('needs-yes', message, 'Write the output somewhere else. Even --yes replaces no trace.');
}

/** Hashes a file's start and end. That is enough to tell it from another of its name and size, such as the next day's log. */
function hashFileEnds({ input, size }: PlannedInput): string | null {
  if (!('file' in input) || size === undefined) return null;
  const head = readFileRange(input.file, { start: 0, end: Math.min(size, HASHED_BYTES) });
  const tail = readFileRange(input.file, { start: size - head.length, end: size });
  return sha256(Buffer.concat([head, tail]).toString('latin1'));
}

/** Shards must have divided the same inputs of the same sources. Folders are left out: they differ between machines. */
export function hashInputs(sources: readonly TraceSource[], inputs: readonly PlannedInput[]): string {
  const identities = inputs.map((planned) => [
    sources[planned.source]?.name,
    basename(planned.input.name),
    planned.size ?? null,
    hashFileEnds(planned),
  ]);
  return sha256(JSON.stringify(identities));
}

/** A shard's part of the inputs. Their bytes are laid end to end and divided evenly, so shards keep the input's order. */
export function selectShard(
  inputs: readonly PlannedInput[],
  { index, count }: { index: number; count: number },
): PlannedInput[] {
  if (inputs.some(({ input }) => 'stream' in input)) {
    throw new FourcellError('usage', 'stdin cannot be divided into shards', 'Name files that every shard can read.');
  }
  // A command or an empty file counts as one byte, so that exactly one shard gets it.
  const measure = ({ size }: PlannedInput): number => size || 1;
  const total = sumBy(inputs, measure);
  const findEndOfShard = (shard: number): number => Number((BigInt(total) * BigInt(shard)) / BigInt(count));
  const from = findEndOfShard(index - 1);
  const to = findEndOfShard(index);
  let offset = 0;
  return inputs.flatMap((planned) => {
    const length = measure(planned);
    const range = { start: Math.max(0, from - offset), end: Math.min(length, to - offset) };
    offset += length;
    return range.start < range.end ? [{ ...planned, range }] : [];
  });
}
