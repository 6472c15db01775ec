// The examples that faults are planted in. `results` runs one's code on many payloads with no help from Fourcell, so a
// fault that leaves them all as they were is equivalent. The payloads are valid ones, dual ones, and those with a field
// missing or null. All refusals count as one result. agent-tool is not here, because the gate blocks it as it stands.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createJiti } from 'jiti';

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const load = (dir, file) => createJiti(dir, { fsCache: false, moduleCache: false })(join(dir, file));
const ABSENT = [undefined, null];

/** Every whole number to 2,000, and 2,000 more that grow evenly in length up to `most`. */
const upTo = (most) => [...many(2001, (i) => i), ...many(2000, (i) => Math.round(most ** ((i + 1) / 2000)))];

/** What each function makes of each of its payloads, as text. */
function called(pairs, context) {
  const resultOf = (read, payload) => {
    try {
      const result = read(JSON.parse(JSON.stringify(payload)), context);
      return result.unresolved ? 'refused' : result;
    } catch {
      return 'refused';
    }
  };
  const results = pairs.map(([read, payloads]) => payloads.map((payload) => resultOf(read, payload)));
  return JSON.stringify(results, (_, value) => (typeof value === 'number' ? String(value) : value));
}

function piped(cwd, [program, ...args], inputs) {
  const input = inputs.map((one) => `${JSON.stringify(one)}\n`).join('');
  // Away from UTC, or code that reads the local time would seem equivalent.
  const env = { ...process.env, TZ: 'Asia/Kathmandu' };
  return execFileSync(program, args, { cwd, input, env, encoding: 'utf8' }).replace(/^\{"error".*/gm, 'refused');
}

function quotes(dir) {
  const old = [...upTo(1e11).map((cents) => cents / 100), ...ABSENT].map((price) => ({ symbol: 'A', price }));
  const next = [...upTo(1e11), ...ABSENT].flatMap((price_cents) => [
    ...['USD', 'EUR', 'JPY', ...ABSENT].map((currency) => ({ symbol: 'A', price_cents, currency })),
    ...[price_cents / 100, 7].map((price) => ({ symbol: 'A', price_cents, currency: 'USD', price })),
  ]);
  const inputs = { 'adapters/upgrade.ts': old, 'consumers/sizer-v1.ts': old, 'consumers/sizer-v2.ts': next };
  const pairs = Object.entries(inputs).map(([file, payloads]) => [load(dir, file).default, payloads]);
  return called(pairs, { budget: 1000 });
}

function jobs(dir) {
  const payloads = [...upTo(1e18), ...ABSENT].map((timeout) => ({ task: 'a', timeout }));
  const { fromSeconds, fromMilliseconds } = load(dir, 'worker.ts');
  return called([fromSeconds, fromMilliseconds].map((read) => [read, payloads]));
}

function parcels(dir) {
  const seconds = many(2000, (i) => 1.7e9 + i * 49_999);
  const zoned = (time, i) => new Date(time * 1000).toISOString().replace('Z', ['Z', '+09:00', '-03:30'][i % 3]);
  const payloads = {
    due_v1: [...seconds, ...ABSENT].map((shipped) => ({ parcel: 'P', shipped })),
    due_v2: [...seconds.map(zoned), ...ABSENT].map((sent_at) => ({ parcel: 'P', shipment: { sent_at } })),
  };
  const request = (payload) => ({ payload, context: { transit_days: 3 } });
  return Object.entries(payloads)
    .map(([name, some]) => piped(dir, ['python3', '-B', 'serve.py', name], some.map(request)))
    .join('');
}

function alerts(dir) {
  const texts = [...many(40, (i) => 'é '.repeat(i)), ...ABSENT];
  const payloads = texts.flatMap((excerpt) => texts.map((summary) => ({ host: 'h', excerpt, summary })));
  const caught = (file) => `try (${readFileSync(join(dir, file), 'utf8')}) catch {error: .}`;
  return ['digest-v1.jq', 'digest-v2.jq'].map((file) => piped(dir, ['jq', '-c', caught(file)], payloads)).join('');
}

function lockfiles(dir) {
  const entry = (i, key) => ({
    [key]: i % 17 === 1 ? undefined : `file:${i}.tgz`,
    integrity: i % 19 === 1 ? null : `sha512-${i}`,
    dev: [undefined, true, false][i % 3],
  });
  const entries = (i, prefix, key) =>
    Object.fromEntries(many(i % 6, (n) => [`${prefix}p${(i * 7 + n * n * 5) % 23}`, entry(i + n * 4, key)]));
  const old = many(2000, (i) => ({ dependencies: entries(i, '', 'version') }));
  const next = many(2000, (i) => ({ packages: { '': {}, ...entries(i, 'node_modules/', 'resolved') } }));
  const { fromDependencies, fromPackages } = load(dir, 'audit.ts');
  return called([
    [fromDependencies, [{}, ...old]],
    [fromPackages, [{}, ...next]],
  ]);
}

const example = (name, files, results, more) => ({
  name,
  folder: `examples/${name}`,
  to: 'v2',
  files,
  results,
  ...more,
});

/** `shared` is a file that both builds use, and where and how the newer one names it. */
export const EXAMPLES = [
  {
    name: 'the root example',
    folder: '.',
    parts: ['matrix.yaml', 'adapters', 'consumers', 'fixtures', 'schemas', 'traces'],
    to: 'v2',
    files: ['adapters/upgrade.ts', 'consumers/order.ts', 'consumers/sizer-v1.ts', 'consumers/sizer-v2.ts'],
    results: quotes,
    shared: { file: 'consumers/order.ts', namedIn: 'consumers/sizer-v2.ts', as: 'order.js' },
  },
  example('same-key-unit', ['worker.ts'], jobs, {
    shared: { file: 'worker.ts', namedIn: 'matrix.yaml', as: 'worker.ts#fromMilliseconds' },
  }),
  example('python-consumer', ['tracker.py'], parcels),
  // Each payload costs a start of jq.
  example('jq-cron', ['digest-v1.jq', 'digest-v2.jq'], alerts, { flags: ['--runs', '20'] }),
  example('package-lock', ['audit.ts'], lockfiles, {
    to: 'v3',
    shared: { file: 'audit.ts', namedIn: 'matrix.yaml', as: 'audit.ts#fromPackages' },
  }),
];
