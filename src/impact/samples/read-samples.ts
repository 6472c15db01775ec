import { statSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import type { SessionOptions } from '../checks/session.js';
import { withSession } from '../checks/session.js';
import { nameOf } from '../files/read.js';
import { readData } from '../files/yaml.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { byText } from '../problems/words.js';
import { projectFromArguments } from '../project/load.js';
import type { Scenario } from '../project/project.js';
import type { RawBuild, RawConsumer } from '../project/raw.js';
import { Samples } from '../replay/samples.js';
import { cutInput } from '../traces/cut.js';
import { readPiece } from '../traces/records.js';
import type { ImpactAnswer } from './answer.js';
import { impactOf } from './impact.js';

const MOST_SAMPLES = 1000;
const LINES = /\.(jsonl|ndjson)(\.gz)?$/i;

async function addFile(samples: Samples, file: string): Promise<void> {
  if (!LINES.test(file)) return samples.add(readData(file, true));
  const name = nameOf(file);
  let before = 0;
  for await (const piece of cutInput({ name, file }, {})) {
    if (piece.damage) throw new FourcellError('invalid-file', piece.damage, 'Fetch it again.');
    const records = readPiece(piece, {});
    let next = records.next();
    for (; !next.done; next = records.next()) {
      const { value, line, unreadable } = next.value;
      if (value === undefined)
        throw new FourcellError(
          'invalid-file',
          `${name}:${before + line}: this line is ${unreadable}`,
          'Each line must be one JSON value. Correct or remove it.',
        );
      samples.add(value);
    }
    before += next.value;
  }
}

/** The payloads of a sample, of a JSON Lines file, or of a folder of either. Many are thinned out as they are read. */
export async function readSamples(path: string): Promise<Json[]> {
  const samples = new Samples(MOST_SAMPLES);
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const files = isFolder
    ? globSync(['**/*.{json,yaml,yml}', '**/*.{jsonl,ndjson}{,.gz}'], {
        cwd: path,
        ignore: '**/node_modules',
        caseSensitiveMatch: false,
      })
    : [''];
  for (const file of files.sort(byText)) await addFile(samples, resolve(path, file));
  if (samples.all().length > 0) return samples.all();
  throw new FourcellError(
    'invalid-file',
    `${nameOf(resolve(path))} holds no sample`,
    'Name a JSON file, a JSON Lines file, or a folder of them.',
  );
}

/** Code that is named on the command line, with the keys that a matrix file would give it. */
export interface LoneCode {
  build: RawBuild;
  consumer?: Omit<RawConsumer, 'builds'>;
  context?: Json | undefined;
}

/** A name for the code: its file's, or its program's. */
export function consumerName({ module, command = [] }: RawBuild): string {
  const script = command.find((word, i) => i > 0 && /^[\w./-]*\w\.(py|rb|sh|jq|[cm]?[jt]s)$/.test(word)) ?? command[0];
  return parse((module ?? script ?? '').split('#')[0] as string).name.replace(/[^\w.-]/g, '') || 'code';
}

/** What old code makes of an upgrade, from nothing but samples of the two versions. */
export async function impactOfSamples(
  old: Json[],
  next: Json[],
  { build, consumer, context = {} }: LoneCode,
  options: SessionOptions,
): Promise<ImpactAnswer> {
  const name = consumerName(build);
  const matrix = {
    fourcell: 1,
    name,
    versions: { old: {}, new: {} },
    consumers: { [name]: { ...consumer, builds: { old: { ...build, handles: { new: 'direct' } } } } },
  };
  const scenario: Scenario = {
    name: 'the old sample',
    payloads: { old: old[0] as Json },
    given: ['old'],
    unsayable: [],
    context,
    expect: {},
    refuses: [],
    fixtures: [],
  };
  const project = { ...projectFromArguments(matrix), scenarios: [scenario] };
  const corpora = Object.entries({ old, new: next }).map(([version, payloads]) => ({
    version,
    given: payloads.map((payload) => ({ payload, context })),
    traced: [],
  }));
  const answer = await withSession(project, options, (session) => impactOf(session, corpora)).catch((thrown) => {
    if (!(thrown instanceof FourcellError) || thrown.code !== 'unstable-reading') throw thrown;
    throw new FourcellError(
      thrown.code,
      thrown.message,
      'It must depend only on its payload and its context. Leave a part that does not matter out with --ignore PATH.',
    );
  });
  // There is no matrix file to point into, or to put a waiver in.
  return { ...answer, findings: answer.findings.map((finding) => ({ ...finding, line: null, waiver: undefined })) };
}
