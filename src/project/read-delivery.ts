// Reads the keys that run production code as it is: `via` (how the payload reaches it), `effects` (what is recorded),
// `env` and `args`.

import type { Location } from '../base/json/path.js';
import { stringify } from '../base/json/text.js';
import { addSecret, addSecretVariables } from '../base/problems/secrets.js';
import type { MatrixFile } from './matrix-file.js';
import type { Code, DeliveredCode, Effects, Hook, HttpRoute, Via } from './project.js';
import type { RawBuild, RawConsumer, RawDelivery } from './raw.js';
import { readEntry } from './read-code.js';

export function readRoute(file: MatrixFile, at: Location, text: string): HttpRoute {
  const [, method = '', path = ''] = /^([A-Za-z]+) +(\/\S*|\*)$/.exec(text) ?? [];
  if (!method) file.report(at, `${text} is not a method and a path`, 'Write it as POST /webhooks/stripe.');
  return { method: method.toUpperCase(), path };
}

function readVia(file: MatrixFile, at: Location, raw: NonNullable<RawDelivery['via']>): Via {
  const { request, response, program, headers, sign } = raw;
  if ([request, response, program].filter((way) => way !== undefined).length !== 1)
    file.report(at, 'via needs exactly one of request, response and program', 'Keep one of them.', 'key');
  for (const key of (['headers', 'sign'] as const).filter((name) => raw[name] && request === undefined))
    file.report([...at, key], `${key} only goes with request`, `Remove ${key}.`, 'key');
  if (request !== undefined)
    return { kind: 'request', ...readRoute(file, [...at, 'request'], request), headers: headers ?? {}, sign };
  if (response !== undefined) return { kind: 'response', ...readRoute(file, [...at, 'response'], response) };
  if (program !== undefined && !/^[\w][\w.+-]*$/.test(program))
    file.report(
      [...at, 'program'],
      `${program} is not the name of a program`,
      'Give the name that the script calls it by, with no folder.',
    );
  return { kind: 'program', name: program ?? '' };
}

function readEffects(
  file: MatrixFile,
  at: Location,
  raw: NonNullable<RawDelivery['effects']>,
  mustExist: boolean,
): Effects {
  const hook = (key: 'state' | 'reset'): Hook | undefined => {
    const written = raw[key];
    return typeof written === 'string'
      ? { entry: readEntry(file, [...at, key], written, mustExist) }
      : written && { argv: written };
  };
  const replies = file.entries(typeof raw.calls === 'object' ? raw.calls : undefined);
  const calls = replies.map(([text, { status = 200, body = {} }]) => ({
    ...readRoute(file, [...at, 'calls', text], text),
    status,
    body,
  }));
  if (!raw.calls && !raw.state) file.report(at, 'effects records nothing', 'Add "calls: true", or state.', 'key');
  return { calls: raw.calls ? calls : undefined, state: hook('state'), reset: hook('reset'), waitMs: raw.waitMs ?? 0 };
}

type KeyConflict = [key: keyof RawDelivery, message: string, hint: string];

/** The keys that cannot work with this kind of code, or with each other. */
function* findKeyConflicts({ code: { kind }, via, env, args, effects }: DeliveredCode): Generator<KeyConflict> {
  const inEnv = stringify(Object.values(env));
  const inArgs = stringify(args ?? []);
  const uses = (placeholder: RegExp): boolean => placeholder.test(inEnv + inArgs);
  const isServer = via?.kind === 'request';
  const isFunction = kind === 'module' || kind === 'python';
  if (isServer && kind === 'python')
    yield [
      'via',
      'a Python function takes no request',
      'Give the command that starts the server, with {port} in args.',
    ];
  if (isServer && kind === 'stream') yield ['via', 'a server is no stream', 'Remove stream.'];
  if (isServer && kind === 'module' && args) yield ['args', 'a module that is a server takes no args', 'Remove args.'];
  if (isServer && kind === 'command' && !uses(/\{port\}/))
    yield ['via', 'the server is not told its port', 'Add env: { PORT: "{port}" }, or put "{port}" in args.'];
  if (effects?.calls && kind !== 'module' && !uses(/\{url\}/))
    yield ['effects', 'only calls that it sends to {url} can be recorded', 'Give it "{url}" in env or args.'];
  if (isFunction && args && !via && !uses(/\{(payload|file)\}/))
    yield ['args', 'with these args it never gets the payload', 'Put "{payload}" or "{file}" among them, or add via.'];
  const startsOnce = isServer || kind === 'stream';
  const changing = /\{(payload|context)\}/;
  const cure = 'Remove it. The file at {file} always holds the current payload.';
  if ((startsOnce || kind === 'python') && changing.test(inEnv))
    yield ['env', 'it starts once, so env cannot hold {payload} or {context}', cure];
  if (startsOnce && changing.test(inArgs))
    yield ['args', 'it starts once, so args cannot hold {payload} or {context}', cure];
}

/** Adds a build's signing secret, and the credentials in its `env` and headers, to the secrets that are masked. */
export function addSecretsOfCode(code: Code): void {
  if (code.kind !== 'delivered') return;
  addSecretVariables(code.env);
  if (code.via?.kind !== 'request') return;
  addSecretVariables(code.via.headers);
  if (code.via.sign) addSecret(code.via.sign.secret);
}

/** A build's code with the keys that say how to run it. Each is the build's own, or else its consumer's; `env` adds up. */
export function readDelivery(
  file: MatrixFile,
  at: Location,
  plain: Code,
  build: RawBuild,
  consumer: RawConsumer,
): Code {
  const { via, args, effects, interpreter } = { ...consumer, ...build };
  const place = (key: keyof RawDelivery): Location => [...(build[key] === undefined ? at.slice(0, -2) : at), key];
  const env = { ...consumer.env, ...build.env };
  const code = plain.kind === 'python' && interpreter ? { ...plain, interpreter } : plain;
  if (build.interpreter && code.kind !== 'python')
    file.report(place('interpreter'), 'interpreter only goes with a Python module', 'Remove interpreter.', 'key');
  if (build.setup && build.ref === undefined)
    file.report(
      place('setup'),
      'setup only goes with ref',
      "Remove setup: today's code has today's dependencies.",
      'key',
    );
  if (!via && !args && !effects && Object.keys(env).length === 0) return code;
  if (code.kind === 'model' || code.kind === 'builtin' || code.kind === 'delivered') {
    file.report(at, 'a model takes no via, env, args or effects', 'Remove them.', 'key');
    return code;
  }
  const delivered: DeliveredCode = {
    kind: 'delivered',
    code,
    env,
    args,
    via: via && readVia(file, place('via'), via),
    effects: effects && readEffects(file, place('effects'), effects, build.ref === undefined),
  };
  for (const [key, message, hint] of findKeyConflicts(delivered)) file.report(place(key), message, hint, 'key');
  addSecretsOfCode(delivered);
  return delivered;
}
