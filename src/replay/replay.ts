// The `replay` command: it puts recorded payloads through every cell, and counts who called. Start reading here.

import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import type { Session, SessionOptions } from '../checks/session.js';
import { withSession } from '../checks/session.js';
import { listCellsLeftOut } from '../evidence/conclude.js';
import { formatPath } from '../json/path.js';
import { listSampledCells } from '../judge/claims.js';
import { FourcellError } from '../problems/error.js';
import { listBuilds, type Project, type TraceSource } from '../project/project.js';
import type { ReplayAnswer } from './answer.js';
import { concludeReplay } from './conclude.js';
import type { ReplayHooks } from './dispatch.js';
import { dispatchInputs } from './dispatch.js';
import {
  assertNotTrace,
  chooseSources,
  hashInputs,
  listInputs,
  type PlannedInput,
  selectShard,
  type TraceChoice,
} from './inputs.js';
import { emptyCounts, type Ledger, type Terms } from './ledger.js';
import { hashMatrix, hashScenariosAndRefs } from './matrix-hash.js';
import { openReceipts } from './receipts-file.js';

export interface ReplayProgress {
  records: number;
  bytes: number;
  /** Undefined if an input is a command or a pipe. */
  totalBytes: number | undefined;
}

export interface ReplayOptions extends SessionOptions, TraceChoice {
  /** How many processes to use. The default is one for each core. */
  jobs?: number | undefined;
  /** Replay only this part, as in `2/8`. */
  shard?: string | undefined;
  /** A file to write receipts to, as JSON Lines. */
  receiptsFile?: string | undefined;
  /** `all` gives every record a receipt, and not only those that were not preserved. */
  receipts?: 'failures' | 'all' | undefined;
  onProgress?: ((progress: ReplayProgress) => void) | undefined;
}

const MAX_JOBS = 256;
/** With less input than this, one process is done before a second has started, so none is started ahead of need. */
const MIN_BYTES_PER_PROCESS = 4 * 1024 * 1024;

function parseShard(text: string | undefined): Ledger['shard'] {
  if (text === undefined) return null;
  const [index = 0, count = 0] = /^(\d{1,5})\/(\d{1,5})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new FourcellError('usage', `--shard cannot be ${text}`, 'Write it as I/N, with I from 1 to N, as in 2/8.');
}

function collectTerms(project: Project, sources: TraceSource[], inputs: PlannedInput[]): Terms {
  return {
    name: project.name,
    matrix: hashMatrix(project),
    inputs: hashInputs(sources, inputs),
    scenariosAndRefs: hashScenariosAndRefs(project),
    sources: sources.map(({ name, trafficOnly, tolerate, timePath, redact }, i) => ({
      name,
      redact: redact.map(formatPath),
      timed: timePath !== undefined,
      trafficOnly,
      tolerate,
      inputs: inputs.filter(({ source }) => source === i).length,
      inputsHash: hashInputs(
        sources,
        inputs.filter(({ source }) => source === i),
      ),
    })),
    cells: listSampledCells(project, {}).map(({ build, version, claim, line }) => ({
      build: build.id,
      version,
      claim,
      line,
    })),
    leftOut: listCellsLeftOut(project),
    builds: listBuilds(project).map(({ id }) => id),
    consumersLeftOut: project.consumersLeftOut,
    waivers: project.waivers,
  };
}

/** Reads the traces, and counts what becomes of every record. */
export async function replayIntoLedger(
  { project, pool, survey }: Session,
  sources: TraceSource[],
  options: ReplayOptions,
  hooks: ReplayHooks = {},
): Promise<Ledger> {
  const { jobs = Math.min(MAX_JOBS, availableParallelism()), receiptsFile, onProgress } = options;
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MAX_JOBS) {
    throw new FourcellError('usage', `--jobs cannot be ${jobs}`, `Give a whole number from 1 to ${MAX_JOBS}.`);
  }
  const shard = parseShard(options.shard);

  const all = listInputs(project, sources, options);
  if (receiptsFile !== undefined) assertNotTrace(resolve(receiptsFile), all);
  const terms = collectTerms(project, sources, all);
  const inputs = shard ? selectShard(all, shard) : all;
  const counts = emptyCounts(sources.length, terms.cells.length, terms.builds.length);
  const sizes = inputs.map(({ size, range }) => (size !== undefined && range ? range.end - range.start : size));
  const totalBytes = sizes.includes(undefined) ? undefined : (sizes as number[]).reduce((sum, size) => sum + size, 0);

  const file = receiptsFile === undefined ? undefined : openReceipts(resolve(receiptsFile));
  try {
    pool.resize(jobs, (totalBytes ?? 0) > MIN_BYTES_PER_PROCESS * jobs);
    const runsBuilds = !hooks.sampleOnly && sources.some(({ trafficOnly }) => !trafficOnly);
    const { dependence, silentBuilds } = runsBuilds ? await survey() : { dependence: {}, silentBuilds: [] };
    if (silentBuilds.length > 0) terms.silentBuilds = silentBuilds;
    let bytes = 0;
    const onPiece = (weight: number): void => {
      bytes += weight;
      onProgress?.({ records: counts.sources.reduce((sum, { records }) => sum + records.total, 0), bytes, totalBytes });
    };
    const receipts = file ? (options.receipts ?? 'failures') : 'none';
    const onReceipts = (lines: Buffer): void => file?.append(lines);
    await dispatchInputs(
      { project, pool, jobs, sources, dependence, receipts, counts, onReceipts, onPiece, hooks },
      inputs,
    );
    file?.keep();
  } finally {
    file?.discard();
  }
  return { format: 1, terms, counts, shard };
}

export async function replayProject(project: Project, options: ReplayOptions = {}): Promise<ReplayAnswer> {
  const sources = chooseSources(project, options);
  return withSession(project, options, async (session) =>
    concludeReplay(await replayIntoLedger(session, sources, options), 'replay', session.now),
  );
}
