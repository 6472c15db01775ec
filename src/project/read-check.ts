// Reads a matrix file that has no `versions`. It describes a check: some producers, and the consumers that read them.

import type { Json } from '../base/json/value.js';
import type { Written } from './matrix-file.js';
import type { Build, HttpRoute } from './project.js';
import {
  type RawBuild,
  type RawCheck,
  type RawCheckConsumer,
  type RawCheckProducer,
  type RawConsumer,
  toList,
} from './raw.js';
import { DEFAULT_TIMEOUT_MS, readCode } from './read-code.js';
import { readComparison } from './read-consumers.js';
import { readDelivery, readRoute } from './read-delivery.js';

/** How a team deploys: in any order, one side before the other, or both at once. */
export type RolloutOrder = 'either' | 'consumers-first' | 'producer-first' | 'together';

export interface ProducerRequest extends HttpRoute {
  headers: Record<string, string>;
  body: Json | undefined;
}

export interface CheckProducer extends Pick<Build, 'id' | 'code' | 'setup' | 'timeoutMs'> {
  name: string;
  /** The arguments of a function. A command has its own in `code`. */
  args: Json[];
  env: Record<string, string>;
  requests: ProducerRequest[] | undefined;
  calls: RawCheckProducer['calls'];
  line: number;
}

export interface CheckConsumer extends Pick<Build, 'id' | 'code' | 'setup'> {
  name: string;
  /** The producers that it reads. */
  from: string[];
  /** Its keys, sorted into those that a migration has on a build and on a consumer. */
  keys: { build: RawBuild; consumer: Omit<RawConsumer, 'builds'>; context: Json | undefined };
  line: number;
}

export interface CheckPlan {
  name: string;
  dir: string;
  /** The matrix file's name. It is empty if the check was described by flags. */
  file: string;
  order: RolloutOrder | undefined;
  producers: CheckProducer[];
  consumers: CheckConsumer[];
}

function readProducer(producer: Written<RawCheckProducer>): CheckProducer {
  const name = producer.key;
  const { command, args = [], env = {}, setup, interpreter, calls, timeoutMs = DEFAULT_TIMEOUT_MS } = producer.value;
  const requests = producer.value.requests?.map((raw, index): ProducerRequest => {
    const { request, headers = {}, body } = typeof raw === 'string' ? { request: raw } : raw;
    return { ...readRoute(producer.at('requests').at(index).withValue(request)), headers, body };
  });
  if (calls && (requests || !command)) {
    const hint = 'Give the command that starts the MCP server, and no module or requests.';
    producer.at('calls').reportKey('calls only goes with command', hint);
  }
  let code = readCode(producer, ['module', 'command'], interpreter);
  if (requests) {
    // A command learns its port as most servers do, unless the file says otherwise.
    const serverEnv = code.kind === 'command' ? { PORT: '{port}', ...env } : env;
    code = readDelivery(code, producer.withValue({ ...producer.value, via: { request: 'GET /' }, env: serverEnv }));
  } else if (code.kind === 'command') code = { ...code, argv: [...code.argv, ...args.map(String)] };
  const { line } = producer.findPosition();
  return { id: `producer ${name}`, name, code, args, env, setup, timeoutMs, requests, calls, line };
}

function readCheckConsumer(written: Written<RawCheckConsumer>, producers: string[]): CheckConsumer {
  const name = written.key;
  const { from, context, module, input, command, stream, timeoutMs, ...consumer } = written.value;
  if (from === undefined && producers.length > 1)
    written.reportKey(`${name} does not say which producer it reads`, `Add "from: ${producers[0]}".`);
  for (const producer of written.items('from')) producer.checkName(producers, 'producer');
  // The check reads these keys again later, as those of a migration. Their mistakes are found before anything runs.
  readComparison(written);
  return {
    id: `${name}@base`,
    name,
    from: toList(from ?? producers),
    code: readDelivery(readCode(written, ['module', 'command'], consumer.interpreter), written),
    setup: consumer.setup,
    keys: { build: { module, input, command, stream, timeoutMs }, consumer, context },
    line: written.findPosition().line,
  };
}

export function readCheck(root: Written<RawCheck>, fileName: string): CheckPlan {
  const producers = root.entries('producers').map(readProducer);
  const names = producers.map(({ name }) => name);
  const consumers = root.entries('consumers').map((consumer) => readCheckConsumer(consumer, names));
  root.file.throwIfMistakes();
  return { name: root.value.name, dir: root.file.dir, file: fileName, order: root.value.order, producers, consumers };
}
