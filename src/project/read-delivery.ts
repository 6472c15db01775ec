// Reads the keys that run production code as it is: `via` (how the payload reaches it), `effects` (what is recorded),
// `env` and `args`.

import { stringify } from '../base/json/text.js';
import { addSecret, addSecretVariables } from '../base/problems/secrets.js';
import type { Written } from './matrix-file.js';
import type { Code, DeliveredCode, Effects, Hook, HttpRoute, Via } from './project.js';
import type { RawBuild, RawEffects, RawVia } from './raw.js';
import { readEntry } from './read-code.js';

export function readRoute(written: Written<string>): HttpRoute {
  const [, method = '', path = ''] = /^([A-Za-z]+) +(\/\S*|\*)$/.exec(written.value) ?? [];
  if (!method) written.report(`${written.value} is not a method and a path`, 'Write it as POST /webhooks/stripe.');
  return { method: method.toUpperCase(), path };
}

function readVia(via: Written<RawVia>): Via {
  const request = via.find('request');
  const response = via.find('response');
  const { program = '', headers = {}, sign } = via.value;
  if ([request, response, program].filter(Boolean).length !== 1)
    via.reportKey('via needs exactly one of request, response and program', 'Keep one of them.');
  via.checkOnlyWith('headers', 'request');
  via.checkOnlyWith('sign', 'request');
  if (request) return { kind: 'request', ...readRoute(request), headers, sign };
  if (response) return { kind: 'response', ...readRoute(response) };
  if (program && !/^\w[\w.+-]*$/.test(program)) {
    const hint = 'Give the name that the script calls it by, with no folder.';
    via.at('program').report(`${program} is not the name of a program`, hint);
  }
  return { kind: 'program', name: program };
}

function readEffects(effects: Written<RawEffects>, mustExist: boolean): Effects {
  const { calls, state, waitMs = 0 } = effects.value;
  const readHook = (key: 'state' | 'reset'): Hook | undefined => {
    const hook = effects.value[key];
    if (typeof hook === 'string') return { entry: readEntry(effects.at(key).withValue(hook), mustExist) };
    return hook && { argv: hook };
  };
  const replies = effects
    .entries('calls')
    .map((reply) => ({ ...readRoute(reply.withValue(reply.key)), status: 200, body: {}, ...reply.value }));
  if (!calls && !state) effects.reportKey('effects records nothing', 'Add "calls: true", or state.');
  return { calls: calls ? replies : undefined, state: readHook('state'), reset: readHook('reset'), waitMs };
}

type DeliveryKey = 'via' | 'env' | 'args' | 'effects';
type KeyConflict = [key: DeliveryKey, message: string, hint: string];

/** The keys that cannot work with this kind of code, or with each other. */
function* findKeyConflicts({ code: { kind }, via, env, args, effects }: DeliveredCode): Generator<KeyConflict> {
  const inEnv = stringify(Object.values(env));
  const inArgs = stringify(args ?? []);
  const uses = (placeholder: RegExp): boolean => placeholder.test(inEnv + inArgs);
  const isServer = via?.kind === 'request';
  const isFunction = kind === 'module' || kind === 'python';
  if (isServer && kind === 'python') {
    const hint = 'Give the command that starts the server, with {port} in args.';
    yield ['via', 'a Python function takes no request', hint];
  }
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
  const hint = 'Remove it. The file at {file} always holds the current payload.';
  if ((startsOnce || kind === 'python') && changing.test(inEnv))
    yield ['env', 'it starts once, so env cannot hold {payload} or {context}', hint];
  if (startsOnce && changing.test(inArgs))
    yield ['args', 'it starts once, so args cannot hold {payload} or {context}', hint];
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
export function readDelivery(code: Code, build: Written<RawBuild>, consumer: Written<RawBuild> = build): Code {
  const findOwner = (key: DeliveryKey): Written<RawBuild> => (build.find(key) ? build : consumer);
  const via = findOwner('via').find('via');
  const effects = findOwner('effects').find('effects');
  const { args } = findOwner('args').value;
  const env = { ...consumer.value.env, ...build.value.env };
  if (!via && !args && !effects && Object.keys(env).length === 0) return code;
  if (code.kind === 'model' || code.kind === 'builtin' || code.kind === 'delivered') {
    build.reportKey('a model takes no via, env, args or effects', 'Remove them.');
    return code;
  }
  const delivered: DeliveredCode = {
    kind: 'delivered',
    code,
    env,
    args,
    via: via && readVia(via),
    effects: effects && readEffects(effects, build.value.ref === undefined),
  };
  for (const [key, message, hint] of findKeyConflicts(delivered)) findOwner(key).at(key).reportKey(message, hint);
  addSecretsOfCode(delivered);
  return delivered;
}
