// The entry points of `verify`. It reads files, stdin or a command's output, and checks them against a schema, a
// version or a tool set.

import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { sumBy } from '../../base/collections.js';
import { decodeText, displayPath, fileError, readBytes } from '../../base/files/read.js';
import { FourcellError } from '../../base/problems/error.js';
import { compareText, formatList, suggestName } from '../../base/problems/words.js';
import { captureOutput, MAX_INPUT_BYTES } from '../../base/process/capture.js';
import type { Project } from '../../project/project.js';
import { loadSchema } from '../../schema/load.js';
import { readToolSet } from '../../schema/tools.js';
import { type Chunks, decodeToUtf8, PeekableStream } from '../../traces/unpack.js';
import { findSchemaIssues, findVersionIssues } from './payload-issues.js';
import { checkProducer, type ProducerOptions } from './producers.js';
import { checkAsPayload, type DocumentCheck, ProblemTally, type VerifyAnswer } from './tally.js';
import { ToolChecks } from './tool-issues.js';

/** Unlike a log, an input that breaks off is an error, since the rest of it would go unchecked. */
async function readText(name: string, stored: AsyncIterable<string | Buffer> | Buffer[]): Promise<string> {
  async function* readChunks(): Chunks {
    for await (const chunk of stored) yield Buffer.from(chunk);
  }
  let damage: string | undefined;
  const text = await decodeToUtf8(name, new PeekableStream(readChunks()), (how) => {
    damage ??= how;
  });
  const bytes = await text.peek(MAX_INPUT_BYTES + 1);
  if (bytes.length > MAX_INPUT_BYTES) {
    throw new FourcellError('invalid-file', `${name} is larger than 128 MiB`, 'Split it, or use "fourcell replay".');
  }
  if (damage !== undefined) throw new FourcellError('invalid-file', `${name} ${damage}`, 'Fetch it again.');
  return decodeText(bytes, name);
}

function listFiles(path: string, except: readonly string[]): string[] {
  try {
    if (!statSync(path).isDirectory()) return [path];
  } catch (thrown) {
    throw fileError(thrown, path);
  }
  const options = { cwd: path, ignore: '**/node_modules', caseSensitiveMatch: false };
  const found = globSync('**/*.{json,jsonl,ndjson}{,.gz}', options).sort(compareText);
  return found.map((file) => resolve(path, file)).filter((file) => !except.includes(file));
}

/** Reads each file once. `-` is stdin. A folder gives its JSON files other than `except`, or one empty text. */
async function* readInputs(
  paths: readonly string[],
  stdin: NodeJS.ReadableStream,
  except: readonly string[],
): AsyncGenerator<{ name: string; text: string }> {
  const seen = new Set<string>();
  for (const path of new Set(paths)) {
    if (path === '-') {
      yield { name: 'stdin', text: await readText('stdin', stdin) };
      continue;
    }
    const files = listFiles(resolve(path), except);
    if (files.length === 0) yield { name: displayPath(resolve(path)), text: '' };
    for (const file of files.filter((candidate) => !seen.has(candidate))) {
      seen.add(file);
      yield { name: displayPath(file), text: await readText(displayPath(file), [readBytes(file)]) };
    }
  }
}

/** What inputs are checked against. */
export interface Contract extends Pick<VerifyAnswer, 'mode' | 'against'> {
  /** The files that define it. They are skipped in a folder of inputs. */
  files: string[];
  /** Returns the function that checks each document of one input. */
  startInput(): DocumentCheck;
  /** Reports what is known only after the last input. */
  finish?(tally: ProblemTally): void;
}

export type Inputs = { paths: string[]; stdin: NodeJS.ReadableStream } | { argv: string[] };

export function loadSchemaContract(reference: string, warn: (text: string) => void): Contract {
  const { bundle, files, warnings } = loadSchema(reference);
  warnings.forEach(warn);
  const examine = checkAsPayload((payload) => findSchemaIssues(bundle, payload));
  return { mode: 'schema', against: bundle.name, files, startInput: () => examine };
}

export function makeVersionContract(project: Project, version: string): Contract {
  const versions = project.versions.map(({ name }) => name);
  if (!versions.includes(version)) {
    throw new FourcellError('usage', `${project.file} has no version named ${version}`, suggestName(version, versions));
  }
  const files = Object.values(project.schemaFiles).flatMap((paths) => paths.map((path) => resolve(project.dir, path)));
  const examine = checkAsPayload((payload) => findVersionIssues(project, { emits: version, dual: false }, payload));
  return { mode: 'version', against: version, files, startInput: () => examine };
}

export function loadToolsContract(path: string, warn: (text: string) => void): Contract {
  const file = resolve(path);
  const set = readToolSet(file, warn);
  if (!set || (!set.notAllowed && set.tools.length + set.toolsets.size === 0)) {
    const hint = 'Give an MCP tools/list answer, an OpenAI or Anthropic tools array, or a folder of schemas.';
    throw new FourcellError('invalid-file', `${displayPath(file)} defines no tool`, hint);
  }
  const checks = new ToolChecks(set, warn);
  return {
    mode: 'tools',
    against: displayPath(file),
    files: set.files,
    startInput: () => checks.startInput(),
    finish: (tally) => checks.finish(tally),
  };
}

function makeAnswer({ mode, against }: Pick<Contract, 'mode' | 'against'>, tallies: ProblemTally[]): VerifyAnswer {
  const sum = (key: 'checked' | 'failed' | 'omitted'): number => sumBy(tallies, (tally) => tally[key]);
  const problems = tallies.flatMap((tally) => tally.problems);
  const counts = { checked: sum('checked'), failed: sum('failed'), problems, omitted: sum('omitted') };
  return { fourcell: 1, command: 'verify', ok: problems.length === 0, mode, against, ...counts };
}

/** Every input must hold a payload. With tools, one call among all the inputs is enough. */
export async function verifyInputs(
  contract: Contract,
  inputs: Inputs,
  { warn, ...options }: ProducerOptions & { warn(text: string): void },
): Promise<VerifyAnswer> {
  const tally = new ProblemTally(options.onCase);
  const empty: string[] = [];
  const sources: string[] = [];
  const noteInput = (source: string, hasContent: boolean): void => {
    sources.push(source);
    if (hasContent) return;
    const hint = 'Give JSON or JSON Lines. Checking nothing is not a pass.';
    if (contract.mode === 'tools') empty.push(source);
    else tally.addProblem(source, 'no-payloads', 'there is no payload', hint);
  };
  if ('argv' in inputs) {
    const output = await captureOutput({ name: 'the command', argv: inputs.argv, dir: process.cwd(), ...options });
    const source = `output of ${basename(inputs.argv[0] ?? '')}`;
    noteInput(source, tally.readOutput(source, output, contract.startInput()));
  } else {
    for await (const { name, text } of readInputs(inputs.paths, inputs.stdin, contract.files)) {
      noteInput(name, tally.read(name, text, contract.startInput()));
    }
  }
  if (contract.mode === 'tools' && tally.checked === 0) {
    const hint = 'Give calls as MCP, OpenAI or Anthropic record them, or as { name, arguments }.';
    tally.addProblem(
      sources.length > 1 ? 'the inputs' : (sources[0] as string),
      'no-calls',
      'there is no tool call',
      hint,
    );
  } else if (empty.length > 0) warn(`no tool call was found in ${formatList(empty, 'or', 5)}`);
  contract.finish?.(tally);
  return makeAnswer(contract, [tally]);
}

export async function verifyProducers(project: Project, options: ProducerOptions): Promise<VerifyAnswer> {
  if (project.producers.length === 0) {
    const hint = 'Declare them under producers, or name a contract with --schema, --as or --tools.';
    throw new FourcellError('usage', `${project.file} has no producers to verify`, hint);
  }
  const found = [];
  for (const producer of project.producers) found.push(await checkProducer(project, producer, options));
  const tallies = found.map(({ tally }) => tally);
  const producers = found.map(({ result }) => result);
  return { ...makeAnswer({ mode: 'producers', against: project.file }, tallies), producers };
}
