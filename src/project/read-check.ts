// Reads a matrix file that has no `versions`. It describes a check: some producers, and the consumers that read them.

import type { Location } from '../base/json/path.js';
import type { Json } from '../base/json/value.js';
import type { MatrixFile } from './matrix-file.js';
import type { Build, Code, HttpRoute } from './project.js';
import { type RawBuild, type RawCode, type RawConsumer, type RawDelivery, type Texts, toList } from './raw.js';
import { DEFAULT_TIMEOUT_MS, readCode } from './read-code.js';
import { readConsumers } from './read-consumers.js';
import { readDelivery, readRoute } from './read-delivery.js';

/** How a team deploys: in any order, one side before the other, or both at once. */
export const ROLLOUT_ORDERS = ['either', 'consumers-first', 'producer-first', 'together'] as const;
export type RolloutOrder = (typeof ROLLOUT_ORDERS)[number];

interface RawRequest {
  request: string;
  headers?: Record<string, string>;
  body?: Json;
}

export interface ProducerCall {
  name: string;
  arguments?: Record<string, Json>;
}

interface RawCheckProducer extends RawCode, Pick<RawDelivery, 'env' | 'args' | 'setup' | 'interpreter'> {
  requests?: (string | RawRequest)[];
  calls?: ProducerCall[];
}

type RawCheckConsumer = RawCode & Omit<RawConsumer, 'builds'> & { from?: Texts; context?: Json };

export interface RawCheck {
  name: string;
  order?: RolloutOrder;
  producers: Record<string, RawCheckProducer>;
  consumers?: Record<string, RawCheckConsumer> | undefined;
}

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
  calls: ProducerCall[] | undefined;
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

function readRequest(file: MatrixFile, at: Location, raw: string | RawRequest): ProducerRequest {
  const { request, headers = {}, body }: RawRequest = typeof raw === 'string' ? { request: raw } : raw;
  return { ...readRoute(file, at, request), headers, body };
}

function readProducer(file: MatrixFile, name: string, raw: RawCheckProducer): CheckProducer {
  const at = ['producers', name];
  const { args = [], env = {}, setup, interpreter, calls, timeoutMs = DEFAULT_TIMEOUT_MS } = raw;
  const requests = raw.requests?.map((request, i) => readRequest(file, [...at, 'requests', i], request));
  if (calls && (requests || !raw.command)) {
    const cure = 'Give the command that starts the MCP server, and no module or requests.';
    file.report([...at, 'calls'], 'calls only goes with command', cure, 'key');
  }
  let code: Code = readCode(file, at, raw, ['module', 'command']);
  if (code.kind === 'python' && interpreter) code = { ...code, interpreter };
  if (requests) {
    // A command learns its port as most servers do, unless the file says otherwise.
    const port = code.kind === 'command' && { PORT: '{port}' };
    const server = { via: { request: 'GET /' }, env: { ...port, ...env }, ...(raw.args && { args }) };
    code = readDelivery(file, at, code, server, {});
  } else if (code.kind === 'command') code = { ...code, argv: [...code.argv, ...args.map(String)] };
  const { line } = file.yaml.findPosition(at, 'key');
  return { id: `producer ${name}`, name, code, args, env, setup, timeoutMs, requests, calls, line };
}

function readConsumer(file: MatrixFile, name: string, raw: RawCheckConsumer, producers: string[]): CheckConsumer {
  const at = ['consumers', name];
  const { from: written, context, module, input, command, stream, timeoutMs, ...consumer } = raw;
  const from = written === undefined ? producers : toList(written);
  if (written === undefined && producers.length > 1) {
    file.report(at, `${name} does not say which producer it reads`, `Add "from: ${producers[0]}".`, 'key');
  }
  for (const [i, producer] of from.entries()) file.checkName([...at, 'from', i], producer, producers, 'producer');

  // It is read as a migration's consumer with one build, so that its mistakes are found before anything runs.
  const build = JSON.parse(JSON.stringify({ module, input, command, stream, timeoutMs })) as RawBuild;
  const migration = { versions: [{ name, embedded: [] }], fields: [] };
  const earlier = { migration, fieldsAreValid: true, versionsWithoutSchema: [], adapters: [] };
  const [read] = readConsumers(file, { [name]: { ...consumer, builds: { [name]: build } } }, earlier);
  const code = read?.builds[0]?.code as Code;
  const { line } = file.yaml.findPosition(at, 'key');
  return { id: `${name}@base`, name, from, code, setup: consumer.setup, keys: { build, consumer, context }, line };
}

/** The file must have the shape of a check. */
export function readCheck(file: MatrixFile): Omit<CheckPlan, 'file'> {
  const raw = file.yaml.value as unknown as RawCheck;
  const producers = file.entries(raw.producers).map(([name, producer]) => readProducer(file, name, producer));
  const names = producers.map(({ name }) => name);
  const consumers = file.entries(raw.consumers).map(([name, consumer]) => readConsumer(file, name, consumer, names));
  file.throwIfMistakes();
  return { name: raw.name, dir: file.dir, order: raw.order, producers, consumers };
}
