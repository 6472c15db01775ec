import { dualOf } from '../fields/dual.js';
import { opened } from '../fields/embedded.js';
import { FourcellError } from '../problems/error.js';
import { type Capture, capture } from '../process/capture.js';
import type { Producer, Project } from '../project/project.js';
import type { ProducerResult } from './answer.js';
import { asPayload, ProblemTally, type Verified } from './tally.js';
import { versionIssues } from './version-issues.js';

export interface ProducerOptions extends Pick<Capture, 'onOutput' | 'signal'> {
  onCase?: ((found: Verified) => void) | undefined;
}

/** A producer ran, and did not end well. */
export class ProducerError extends FourcellError {}

export async function checkProducer(
  project: Project,
  producer: Producer,
  { onCase, ...options }: ProducerOptions,
): Promise<{ result: ProducerResult; tally: ProblemTally }> {
  const { name, emits, command: argv, timeoutMs, position } = producer;
  const source = `producer ${name}`;
  const output = await capture({ name: source, argv, dir: project.dir, timeoutMs, ...options }).catch((thrown) => {
    const failed = thrown instanceof FourcellError && thrown.code === 'upstream';
    throw failed ? new ProducerError(thrown.code, thrown.message, thrown.hint) : thrown;
  });
  const tally = new ProblemTally(onCase);
  let sawOldSpelling = false;
  const examine = asPayload((payload) => {
    sawOldSpelling ||= dualOf(project, emits).isDual(opened(project, emits, payload));
    return versionIssues(project, producer, payload);
  });
  const held = tally.readOutput(source, output, examine);
  const { checked, problems } = tally;
  if (!held) {
    tally.flag(source, 'no-payloads', 'it printed no payload', 'Make it print JSON, or JSON Lines, to stdout.');
  } else if (producer.dual && !sawOldSpelling && problems.length === 0) {
    // Each payload had its excuse, such as another currency, so a producer with no dual phase would have passed too.
    const hint = 'Make it print a payload that the previous version can express, or remove dual.';
    tally.flag(source, 'untested', 'no payload that it printed carries an old spelling', hint);
  }
  return { result: { name, emits, line: position.line, ok: problems.length === 0, checked, problems }, tally };
}

/** Runs each producer, one at a time, and checks what it prints. */
export async function checkProducers(
  project: Project,
  onOutput?: (line: string) => void,
  signal?: AbortSignal,
): Promise<ProducerResult[]> {
  const results: ProducerResult[] = [];
  for (const producer of project.producers) {
    results.push((await checkProducer(project, producer, { onOutput, signal })).result);
  }
  return results;
}
