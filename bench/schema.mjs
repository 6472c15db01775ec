// `diff`, `run --out` and `fuzz` on schemas of 600 KB, against schemas of the same shape and a quarter of the size.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fourcell, inScratch, race, ratio } from './timing.mjs';

const DEFINITIONS = 320;

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const object = (properties, required = []) => ({ type: 'object', properties, required });

const FIELDS = [
  { type: 'string', maxLength: 255 },
  { type: ['string', 'null'], format: 'date-time' },
  { type: 'integer', minimum: 0 },
  { type: 'string', pattern: '^[a-z]{2,4}_[A-Za-z0-9]{8,24}$' },
  { enum: ['open', 'paid', 'void'] },
  { type: 'boolean' },
  { type: 'object', additionalProperties: { type: 'string' } },
  ref('Money'),
];

/** How definition `i` of `count` refers to others. `below(n)` is a seeded whole number under `n`. */
const LINKS = {
  wide: (i, count) => (i > 0 ? {} : object(Object.fromEntries(many(count - 1, (n) => [`r${n + 1}`, ref(n + 1)])))),
  union: (i, count) => (i > 0 ? {} : object({ event: { oneOf: many(count - 1, (n) => ref(n + 1)) } })),
  deep: (i, count) => (i + 1 < count ? object({ next: ref(i + 1) }) : {}),
  layered(i, count, below) {
    const later = () => ref(i + 1 + below(Math.min(40, count - i - 1)));
    return i + 1 < count
      ? object({ a: later(), b: later(), c: { type: 'array', items: later() } }, i ? ['a'] : [])
      : {};
  },
  dense(i, count, below) {
    const any = () => ref(below(count));
    const links = {
      next: ref((i + 1) % count),
      expanded: { anyOf: [{ type: 'string' }, any(), any()] },
      source: { oneOf: many(4, (n) => ref((i * 7 + n * 13) % count)) },
      list: { type: 'array', items: any() },
      extended: { allOf: [any(), object({ note: { type: 'string' } })] },
    };
    const owner = i > 0 && 2 * i < count && { owner: ref(2 * i) };
    return object({ ...links, ...owner }, owner ? ['owner'] : []);
  },
};

/** Which definitions the new version tightens. */
const CHANGES = {
  root: (name) => name === 0,
  far: (name, count) => name === count - 1,
  shared: (name) => name === 'Money',
  many: (name) => name % 10 === 0,
};

/** One version of an API of `count` definitions, the same on every call. */
export function schemaOf(shape, change, count, version) {
  let state = 1;
  const below = (n) => {
    state = (state * 48271) % 2147483647;
    return state % n;
  };
  const amount = (name) => ({ type: 'integer', maximum: version > 0 && CHANGES[change](name, count) ? 1e6 : 1e9 });
  const definition = (i) => {
    const { properties, required = [] } = LINKS[shape](i, count, below);
    const fields = many(18, (n) => [
      `field${i}_${n}`,
      { description: `Field ${n} of resource ${i} in the API.`, ...FIELDS[below(8)] },
    ]);
    const own = { kind: { const: `kind${i}` }, amount: amount(i), ...Object.fromEntries(fields) };
    return object({ ...own, ...properties }, ['kind', 'amount', ...required]);
  };
  const Money = object({ amount: amount('Money'), currency: { enum: ['USD', 'EUR'] } }, ['amount', 'currency']);
  return { ...ref(0), $defs: { ...many(count, definition), Money } };
}

/** Writes a project around a pair of schemas, and gives the commands to time in it. */
export function commandsIn(cwd, shape, change, count) {
  const payload = { kind: 'kind0', amount: 5 };
  const builds = {
    v1: { module: 'read.mjs', handles: { v2: 'direct' } },
    v2: { module: 'read.mjs', handles: { v1: 'direct' } },
  };
  const files = {
    'v1.json': schemaOf(shape, change, count, 0),
    'v2.json': schemaOf(shape, change, count, 1),
    'matrix.yaml': {
      fourcell: 1,
      name: 'api',
      versions: { v1: { schema: 'v1.json' }, v2: { schema: 'v2.json' } },
      consumers: { reader: { builds } },
      scenarios: { one: { payloads: { v1: payload, v2: payload }, expect: { reader: { amount: 5 } } } },
    },
  };
  for (const [name, value] of Object.entries(files)) writeFileSync(join(cwd, name), JSON.stringify(value));
  writeFileSync(join(cwd, 'read.mjs'), 'export default ({ amount }) => ({ amount });\n');
  const breaks = (out) => JSON.parse(out).newReadsOld.verdict === 'breaks';
  return {
    diff: { argv: fourcell('diff', 'v1.json', 'v2.json'), cwd, code: 1, check: breaks },
    'run --out': { argv: fourcell('run', '--out', 'out'), cwd },
    fuzz: { argv: fourcell('fuzz', '--seed', '1'), cwd },
  };
}

export function measure() {
  const pairs = Object.keys(LINKS).flatMap((shape) => Object.keys(CHANGES).map((change) => [shape, change]));
  const timed = pairs.map((pair) => {
    const timesAt = (count) => inScratch((cwd) => race(commandsIn(cwd, ...pair, count), 1));
    return { id: pair.join(', '), large: timesAt(DEFINITIONS), small: timesAt(DEFINITIONS / 4) };
  });
  return Object.keys(timed[0].large).map((command) => {
    const [{ id, large, small }] = timed.toSorted((a, b) => b.large[command] - a.large[command]);
    const row = ratio(`${command}, the slowest 600 KB schema over a quarter of it`, large[command], small[command], 6);
    return { ...row, detail: `${row.detail} (${id})` };
  });
}
