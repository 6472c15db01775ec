// The `soak` command: records a live model's answers to the texts that builds show it.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { sumBy } from '../../base/collections.js';
import { displayPath } from '../../base/files/read.js';
import { type WriteOptions, writeUserFiles, writeWhole } from '../../base/files/write.js';
import { getOwn } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatList } from '../../base/problems/words.js';
import { type SessionOptions, withSession } from '../../engine/checks/session.js';
import type { Project } from '../../project/project.js';
import { formatRecording, recordingFile } from '../../project/stored-files.js';
import { listShownTexts, listUnusedRecordings, type ShownText } from '../run/findings.js';
import { checkScenarios } from '../run/run.js';
import { buildCompletionsUrl, formatRequestBody, ModelClient, type StopReason } from './client.js';

export interface SoakAnswer {
  fourcell: 1;
  command: 'soak';
  /** Always true: a model that cannot be reached must not block a merge. */
  ok: boolean;
  name: string;
  /** `recorded`: every text now has all its samples. */
  status: 'recorded' | 'skipped';
  /** Why the rest was skipped, and what to do about it. */
  reason: string | null;
  hint: string | null;
  /** How many different texts the checks show to models. */
  texts: number;
  /** How many answers were missing at the start, which is how many calls a complete run makes. */
  calls: number;
  /** How many requests were sent, failed ones included, and how many answers were recorded. */
  requests: number;
  recorded: number;
  /** The recordings that no check uses, relative to the matrix file. */
  unused: string[];
  /** The recordings that were written, or that would be in a dry run. */
  written: string[];
}

/** One text that a model is shown, with the answers that are recorded so far. */
interface PlannedRecording extends ShownText {
  file: string;
  answers: string[];
  samples: number;
  /** Whether `file` already records this text. If not, a file of that name holds something else. */
  isStarted: boolean;
}

/** Consumers that share a model and a folder share their recordings, so each file is listed once. */
function planRecordings(dir: string, shown: readonly ShownText[]): PlannedRecording[] {
  const byFile = new Map<string, PlannedRecording>();
  for (const { model, text, key } of shown) {
    const answers = [...(getOwn(model.answers, key) ?? [])];
    const existingFile = getOwn(model.files, key);
    const file = resolve(dir, existingFile ?? recordingFile(model, key));
    const samples = Math.max(model.samples, byFile.get(file)?.samples ?? 0);
    byFile.set(file, { model, text, key, file, answers, samples, isStarted: existingFile !== undefined });
  }
  return [...byFile.values()];
}

export interface SoakOptions extends SessionOptions, WriteOptions {
  url: string | undefined;
  key: string | undefined;
  timeoutSeconds?: number | undefined;
  maxRequests?: number | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

function createClient(options: SoakOptions): ModelClient | StopReason {
  const { url, key, dryRun, timeoutSeconds = 60, maxRequests = 500 } = options;
  if (dryRun) return { reason: 'this is a dry run', hint: 'Leave out --dry-run to make the calls.' };
  const hint = 'Set it to the base URL of an OpenAI-compatible API, and any key in FOURCELL_MODEL_KEY.';
  if (url === undefined) return { reason: 'FOURCELL_MODEL_URL is not set', hint };
  const target = buildCompletionsUrl(url.trim());
  if (!target) return { reason: 'FOURCELL_MODEL_URL is no http or https URL, or holds a password', hint };
  if (/[^ -~]/.test(key?.trim() ?? '')) {
    return { reason: 'FOURCELL_MODEL_KEY holds a character that a header cannot carry', hint: 'Copy the key again.' };
  }
  return new ModelClient({ url: target, key: key?.trim(), timeoutMs: timeoutSeconds * 1000 }, maxRequests);
}

/** This runs before the first call, since calls cost money. */
function refuseToOverwrite(incomplete: readonly PlannedRecording[]): void {
  const taken = incomplete
    .filter(({ file, isStarted }) => !isStarted && existsSync(file))
    .map(({ file }) => displayPath(file));
  if (taken.length === 0) return;
  const message = `this would overwrite ${formatList(taken, 'and', 5)}, edited since it was recorded`;
  throw new FourcellError('needs-yes', message, 'Add --yes to record it anew; a .bak is kept.');
}

/** Asks for the missing answers. Each is written as it comes, so that whatever stops the run loses none. */
async function recordAnswers(
  client: ModelClient,
  planned: PlannedRecording,
  onAnswer: () => void,
): Promise<StopReason | undefined> {
  const { model, text, file, answers, samples } = planned;
  while (answers.length < samples) {
    const answer = await client.ask(formatRequestBody(model, text));
    if (typeof answer !== 'string') return answer;
    answers.push(answer);
    const recording = formatRecording(model, text, answers);
    if (planned.isStarted) writeWhole(file, recording);
    else writeUserFiles(new Map([[file, recording]]), { yes: true });
    planned.isStarted = true;
    onAnswer();
  }
  return undefined;
}

const NO_TEXTS: StopReason = { reason: 'no build shows a model any text', hint: 'Give a consumer a model.' };

/** An answer that is already recorded is never asked for again. */
export async function soakProject(project: Project, options: SoakOptions): Promise<SoakAnswer> {
  const consumers = project.consumers.filter(({ model }) => model);
  const checked = consumers.length > 0 ? await withSession({ ...project, consumers }, options, checkScenarios) : [];
  const shown = listShownTexts(project, checked);
  const planned = planRecordings(project.dir, shown);
  const incomplete = planned.filter(({ answers, samples }) => answers.length < samples);
  const calls = sumBy(incomplete, ({ answers, samples }) => samples - answers.length);
  const client = planned.length > 0 ? createClient(options) : NO_TEXTS;
  const written = new Set(options.dryRun ? incomplete.map(({ file }) => file) : []);
  let recorded = 0;
  let stop: StopReason | undefined;
  if (client instanceof ModelClient) {
    if (!options.yes) refuseToOverwrite(incomplete);
    for (const recording of incomplete) {
      stop ??= await recordAnswers(client, recording, () => {
        written.add(recording.file);
        recorded++;
        options.onProgress?.(recorded, calls);
      });
    }
  } else stop = client;
  return {
    fourcell: 1,
    command: 'soak',
    ok: true,
    name: project.name,
    status: stop ? 'skipped' : 'recorded',
    reason: stop?.reason ?? null,
    hint: stop?.hint ?? null,
    texts: planned.length,
    calls,
    requests: client instanceof ModelClient ? client.requests : 0,
    recorded,
    unused: listUnusedRecordings(project, shown),
    written: [...written].map((file) => displayPath(file)),
  };
}
