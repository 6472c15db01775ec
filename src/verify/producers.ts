import { dualOf } from '../fields/dual.js';
import { decode } from '../files/read.js';
import { type Capture, capture } from '../process/capture.js';
import type { Producer, Project } from '../project/project.js';
import type { ProducerResult } from './answer.js';
import { asPayload, type Case, type Examine, Tally } from './tally.js';
import { versionFaults } from './version-faults.js';

export interface ProducerOptions extends Pick<Capture, 'onOutput' | 'signal'> {
  onCase?: ((found: Case) => void) | undefined;
}

/** Checks what a command printed. Bytes that are not text are a finding: it is the program that is at fault. */
export function readOutput(tally: Tally, source: string, output: Buffer, examine: Examine): void {
  let text: string;
  try {
    text = decode(output, source);
  } catch {
    tally.flag(source, 'not-json', 'its output is not UTF-8 text', 'Make it print JSON in UTF-8.');
    return;
  }
  tally.read(source, text, examine);
}

export async function checkProducer(
  project: Project,
  producer: Producer,
  { onCase, ...options }: ProducerOptions,
): Promise<{ result: ProducerResult; tally: Tally }> {
  const { name, emits, command: argv, timeoutMs, position } = producer;
  const source = `producer ${name}`;
  const output = await capture({ name: source, argv, dir: project.dir, timeoutMs, ...options });
  const tally = new Tally(onCase);
  let sawOldSpelling = false;
  const examine = asPayload((payload) => {
    sawOldSpelling ||= dualOf(project, emits).isDual(payload);
    return versionFaults(project, producer, payload);
  });
  readOutput(tally, source, output, examine);
  const { checked, problems } = tally;
  if (checked + problems.length === 0) {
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
