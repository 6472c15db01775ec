import { existsSync } from 'node:fs';
import type { SessionOptions } from '../checks/session.js';
import { nameOf } from '../files/read.js';
import { type WriteOptions, writeUserFiles, writeWhole } from '../files/write.js';
import { FourcellError } from '../problems/error.js';
import { list } from '../problems/words.js';
import type { Project } from '../project/project.js';
import { formatRecording } from '../project/recordings.js';
import { type ShownTexts, unusedRecordings } from '../run/recordings.js';
import { checkProject } from '../run/run.js';
import type { SoakAnswer } from './answer.js';
import { completionsUrl } from './attempt.js';
import { Client, type Halt } from './client.js';
import { requestBody } from './completion.js';
import { type Wanted, wantedBy } from './wanted.js';

export interface SoakOptions extends SessionOptions, WriteOptions {
  url: string | undefined;
  key: string | undefined;
  timeoutSeconds?: number | undefined;
  maxRequests?: number | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

function clientFor({ url, key, dryRun, timeoutSeconds = 60, maxRequests = 500 }: SoakOptions): Client | Halt {
  if (dryRun) return { reason: 'this is a dry run', hint: 'Leave out --dry-run to make the calls.' };
  const hint = 'Set it to the base URL of an OpenAI-compatible API, and any key in FOURCELL_MODEL_KEY.';
  if (url === undefined) return { reason: 'FOURCELL_MODEL_URL is not set', hint };
  const target = completionsUrl(url.trim());
  if (!target) return { reason: 'FOURCELL_MODEL_URL is no http or https URL, or holds a password', hint };
  if (/[^ -~]/.test(key?.trim() ?? '')) {
    return { reason: 'FOURCELL_MODEL_KEY holds a character that a header cannot carry', hint: 'Copy the key again.' };
  }
  return new Client({ url: target, key: key?.trim(), timeoutMs: timeoutSeconds * 1000 }, maxRequests);
}

/** It is checked before the first call, since calls cost money. */
function assertFree(lacking: readonly Wanted[]): void {
  const taken = lacking.filter(({ file, begun }) => !begun && existsSync(file)).map(({ file }) => nameOf(file));
  if (taken.length === 0) return;
  const message = `this would overwrite ${list(taken, 'and', 5)}, edited since it was recorded`;
  throw new FourcellError('needs-yes', message, 'Add --yes to record it anew; a .bak is kept.');
}

/** Each answer is written as it comes, so that whatever stops the run loses none. */
async function record(
  client: Client,
  lacking: readonly Wanted[],
  onAnswer: (file: string) => void,
): Promise<Halt | undefined> {
  for (const wanted of lacking) {
    const { model, text, file, answers, samples } = wanted;
    while (answers.length < samples) {
      const answer = await client.ask(requestBody(model, text));
      if (typeof answer !== 'string') return answer;
      answers.push(answer);
      const recording = formatRecording(model, text, answers);
      if (wanted.begun) writeWhole(file, recording);
      else writeUserFiles(new Map([[file, recording]]), { yes: true });
      wanted.begun = true;
      onAnswer(file);
    }
  }
  return undefined;
}

/** Records a live model's answers to every text that lacks them. An answer that is recorded is never asked for again. */
export async function soakProject(project: Project, options: SoakOptions): Promise<SoakAnswer> {
  const consumers = project.consumers.filter(({ model }) => model);
  const texts: ShownTexts =
    consumers.length > 0 ? (await checkProject({ ...project, consumers, saved: [] }, options)).texts : new Map();
  const wanted = wantedBy(project, texts);
  const lacking = wanted.filter(({ answers, samples }) => answers.length < samples);
  const calls = lacking.reduce((sum, { answers, samples }) => sum + samples - answers.length, 0);
  const client =
    wanted.length > 0
      ? clientFor(options)
      : { reason: 'no build shows a model any text', hint: 'Give a consumer a model.' };
  const files: string[] = options.dryRun ? lacking.map(({ file }) => file) : [];
  if (client instanceof Client && !options.yes) assertFree(lacking);
  const onAnswer = (file: string): void => {
    files.push(file);
    options.onProgress?.(files.length, calls);
  };
  const halt = client instanceof Client ? await record(client, lacking, onAnswer) : client;
  return {
    fourcell: 1,
    command: 'soak',
    ok: true,
    name: project.name,
    status: halt ? 'skipped' : 'recorded',
    reason: halt?.reason ?? null,
    hint: halt?.hint ?? null,
    texts: wanted.length,
    calls,
    requests: client instanceof Client ? client.requests : 0,
    recorded: options.dryRun ? 0 : files.length,
    unused: unusedRecordings(project, texts),
    written: [...new Set(files)].map((file) => nameOf(file)),
  };
}
