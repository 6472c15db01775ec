// Gathers the evidence for the `producers` condition: runs each producer, and replays what it prints through the builds.

import { Readable } from 'node:stream';
import type { Session, SessionOptions } from '../checks/session.js';
import type { Finding } from '../evidence/finding.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { isKeptApart } from '../judge/claims.js';
import type { Producer } from '../project/project.js';
import type { ReplayAnswer } from '../replay/answer.js';
import { concludeReplay } from '../replay/conclude.js';
import { PAYLOAD_PER_LINE_SOURCE } from '../replay/inputs.js';
import { replayIntoLedger } from '../replay/replay.js';
import type { ProducerResult } from '../verify/answer.js';
import { checkProducer, ProducerError } from '../verify/producers.js';

export interface ProducerEvidence {
  results: ProducerResult[];
  /** Why each producer that has no result failed to run. */
  failures: string[];
  /** What the builds made of each producer's valid output. */
  replays: ReplayAnswer[];
}

async function replayOutput(session: Session, producer: Producer, payloads: Json[]): Promise<ReplayAnswer> {
  const context = producer.scenarios[0]?.context;
  const source = { ...PAYLOAD_PER_LINE_SOURCE, name: `producer ${producer.name}`, version: producer.emits, context };
  const stdin = Readable.from([Buffer.from(payloads.map((payload) => `${stringify(payload)}\n`).join(''))]);
  return concludeReplay(
    await replayIntoLedger(session, [source], { files: ['-'], stdin, jobs: 1 }),
    'replay',
    session.now,
  );
}

/** Whether a finding of that replay counts against the producer. Those with no cell are about traces or waivers. */
function isProducerFault(producer: Producer, replay: ReplayAnswer, { code, cells }: Finding): boolean {
  const cell = replay.cells.find(({ build, version }) => build === cells[0]?.build && version === cells[0].version);
  if (!cell) return code === 'stopped';
  // Without old spellings such a build is exposed, which is for the `traffic` condition to judge.
  if (cell.claim === 'dual-field' && !producer.dual) return false;
  const isMeantToRefuse = producer.scenarios.some(({ refuses }) =>
    refuses.some((consumer) => cell.build.startsWith(`${consumer}@`)),
  );
  return code !== 'none-preserved' || !(isMeantToRefuse || isKeptApart(cell));
}

/** A producer that fails to run fails its condition. It does not end the command, so the others are still reported. */
export async function gatherProducerEvidence(session: Session, options: SessionOptions): Promise<ProducerEvidence> {
  const { project } = session;
  const evidence: ProducerEvidence = { results: [], failures: [], replays: [] };
  for (const producer of project.producers) {
    try {
      const { result, payloads } = await checkProducer(project, producer, options);
      if (result.ok && project.consumers.length > 0) {
        const replay = await replayOutput(session, producer, payloads);
        const faults = replay.findings.filter((finding) => isProducerFault(producer, replay, finding));
        result.problems = faults.map(({ code, message, hint }) => ({ code, path: '$', message, hint }));
        result.ok = faults.length === 0;
        evidence.replays.push(replay);
      }
      evidence.results.push(result);
    } catch (thrown) {
      if (!(thrown instanceof ProducerError)) throw thrown;
      evidence.failures.push(thrown.message);
    }
  }
  return evidence;
}
