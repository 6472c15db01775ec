import { expect, it } from 'vitest';
import { makePayloadSource } from '../../src/commands/fuzz/payloads.js';
import { createAdapter, loadMatrix } from '../../src/index.js';
import { loadProject } from '../../src/project/load.js';
import { folder, jsonLines } from '../support/folder.js';
import { runIn, stopped } from '../support/run.js';

const CODEC = `export const address = {
  decode({ ip, port }) {
    if (typeof ip !== 'string' || !Number.isInteger(port)) throw new Error('no address');
    return ip + ':' + port;
  },
  encode(text) {
    const [, ip, port] = /^(.*):(0|[1-9]\\d{0,4})$/.exec(text) ?? [];
    if (ip === undefined) throw new Error('no port');
    return { ip, port: Number(port) };
  },
};`;

const NEED = `const need = (x, type) => { if (x === null || typeof x !== type) throw new Error('no ' + type); return x; };`;

const V1 = { body: '{"peer": "a:80", "seen": "2026/01/05 10:00", "end": 9, "disks": [{"id": 7, "size": 2}]}' };
const V2 = { ip: 'a', port: 80, seen: 1767603600, gust: -1, sizes: { 7: 2 }, end: 9 };

/** A migration that uses every kind of key at once. */
function project(change = (_) => {}) {
  const field = (v1, v2, more = {}) => ({ at: { v1, v2 }, conflict: 'prefer-new', ...more });
  const matrix = {
    fourcell: 1,
    name: 'all',
    versions: { v1: { embedded: ['body'] }, v2: {} },
    fields: {
      peer: field('body.peer', { paths: { ip: 'ip', port: 'port' }, codec: 'codecs.mjs#address' }),
      seen: field({ path: 'body.seen', unit: 'local', zone: 'Europe/Oslo' }, { path: 'seen', unit: 'unix-s' }),
      gust: field('body.gust', { path: 'gust', absentAs: [-1] }, { optional: true }),
      size: field({ path: 'body.disks[*].size', keyedBy: 'id' }, 'sizes.*'),
      end: field('body.end', 'end'),
    },
    adapters: { up: { from: 'v1', to: 'v2', builtin: true }, down: { from: 'v2', to: 'v1', builtin: true } },
    consumers: {
      app: {
        builds: {
          v1: { module: 'v1.mjs', handles: { v2: 'adapter' } },
          v2: { module: 'v2.mjs', handles: { v1: 'adapter' } },
        },
      },
    },
    scenarios: {
      calm: { payloads: { v1: V1, v2: V2 }, expect: { app: { peer: 'a:80', gust: null } } },
      windy: { payloads: { v2: { ...V2, gust: 4 } }, expect: { app: { gust: 4 } } },
    },
  };
  const files = {
    'matrix.yaml': matrix,
    'codecs.mjs': CODEC,
    'v1.mjs': `${NEED} export default (p) => { const b = JSON.parse(p.body);
      return { peer: need(b.peer, 'string'), gust: b.gust == null ? null : need(b.gust, 'number') }; };`,
    'v2.mjs': `${NEED} export default (p) => ({ peer: need(p.ip, 'string') + ':' + need(p.port, 'number'),
      gust: p.gust == null || p.gust === -1 ? null : need(p.gust, 'number') });`,
  };
  change({ matrix, files });
  return folder(files);
}

const messagesOf = ({ findings }) => findings.map(({ message }) => message);

it('runs, with a fixture for each part, and shows the string as builds get it', async () => {
  const answer = await runIn(project());
  expect(messagesOf(answer)).toEqual([]);
  const checksOf = (version) => answer.cells.find((cell) => cell.version === version && cell.reads === version).checks;
  expect(
    checksOf('v1')
      .filter(({ fixture }) => fixture === 'base')
      .map(({ payload }) => payload.body),
  ).toEqual([V1.body, expect.stringContaining('"seen":"2026/01/05 10:00"')]);
  const nulls = checksOf('v2').filter(({ fixture, scenario }) => fixture === 'null' && scenario === 'windy');
  expect(nulls.map(({ field, variant }) => variant ?? field)).toEqual([
    'ip',
    'port',
    'seen',
    'gust',
    'gust is -1',
    'sizes.7',
    'end',
  ]);
});

it('holds in a dual phase, whose old spellings are in the string', async () => {
  const place = project(({ matrix }) => {
    matrix.consumers.app.builds.v1.handles.v2 = 'dual-field';
  });
  expect(messagesOf(await runIn(place))).toEqual([]);
});

it('blames the codec once, in run and in fuzz, and the saved payload fails again', { tags: 'slow' }, async () => {
  const always = project(({ files }) => {
    files['codecs.mjs'] = CODEC.replace('port: Number(port)', 'port: 1');
  });
  expect(messagesOf(await runIn(always))).toContain(
    'the codec of peer does not decode what it encodes: body.peer is "a:80", which codecs.mjs#address encodes as {"ip":"a","port":1}, and then decodes as "a:1"',
  );
  const sometimes = project(({ files }) => {
    files['codecs.mjs'] = CODEC.replace('port: Number(port)', 'port: Math.min(port, 1000)');
  });
  const { findings } = await sometimes.answer(1, ['fuzz', '--runs', '300', '--save', 'found']);
  expect(new Set(findings.map(({ code }) => code))).toEqual(new Set(['round-trip']));
  expect((await runIn(sometimes)).findings.map(({ code }) => code)).toEqual(['round-trip']);
});

it('replays and verifies what is in the string', async () => {
  const broken = { body: '{"peer":' };
  const place = project(({ matrix, files }) => {
    matrix.traces = { log: { files: 'log.jsonl', version: 'v1' } };
    files['log.jsonl'] = jsonLines([V1, broken]);
  });
  const message = 'body: expected a string that holds JSON, got "{\\"peer\\":"';
  const [replay, verify] = await Promise.all([
    place.exec(['--json', 'replay']),
    place.answer(1, ['verify', '--as', 'v1', 'log.jsonl']),
  ]);
  expect(
    JSON.parse(replay.stdout)
      .cells.filter(({ version }) => version === 'v1')
      .map(({ outcomes }) => outcomes.preserved),
  ).toEqual([1, 1]);
  expect(replay.stdout).toContain(JSON.stringify(message).slice(1, -1));
  expect(verify.problems.map((problem) => problem.message)).toEqual([message]);
});

it('converts both ways in createAdapter', async () => {
  const loaded = await loadMatrix(project().path('matrix.yaml'));
  const up = createAdapter(loaded, 'v1', 'v2');
  const down = createAdapter(loaded, 'v2', 'v1');
  expect([up(V1), JSON.parse(down(V2).body), down({ ...V2, port: 'x' }), down({ ...V2, seen: 1767603601 })]).toEqual([
    V2,
    JSON.parse(V1.body),
    { unresolved: 'ip with port is {"ip":"a","port":"x"}, which codecs.mjs#address refuses: no address' },
    { unresolved: 'seen is 1767603601, which the target cannot hold exactly' },
  ]);
});

it('refuses to write two of the paths into one item', async () => {
  const place = project(({ matrix }) => {
    matrix.fields = { peer: matrix.fields.peer };
    matrix.fields.peer.at.v2.paths = { ip: 'to[0]', port: 'to[-1]' };
    matrix.scenarios = { one: { payloads: { v1: V1, v2: { to: ['a', 80] } }, expect: { app: { peer: 'a:80' } } } };
  });
  const up = createAdapter(await loadMatrix(place.path('matrix.yaml')), 'v1', 'v2');
  expect(up(V1)).toEqual({ unresolved: 'to[0] cannot hold "a": another field needs that item' });
});

it('takes no text as the placeholder of an embedded string', async () => {
  const place = project(({ matrix }) => {
    matrix.fields = { body: { at: { v1: { path: 'body', absentAs: [''] }, v2: 'body' } } };
  });
  const { exit, message } = await stopped(runIn(place));
  expect([exit, message]).toEqual([2, expect.stringMatching(/matrix.yaml:\d+:\d+: "" cannot be a placeholder/)]);
});

it('names each field that a build cannot find', async () => {
  const place = project(({ matrix, files }) => {
    matrix.consumers.app.builds.v2.handles.v1 = 'direct';
    matrix.versions.v1 = {};
    matrix.fields = { a: { at: { v1: 'a', v2: 'x' } }, b: { at: { v1: 'b', v2: 'y' } } };
    matrix.scenarios = { one: { payloads: { v1: { a: 1, b: 2 } }, expect: { app: { sum: 3 } } } };
    files['v1.mjs'] = 'export default (p) => ({ sum: p.a + p.b });';
    files['v2.mjs'] = 'export default (p) => ({ sum: (p.x ?? 0) + (p.y ?? 0) });';
  });
  expect(messagesOf(await runIn(place))).toContain(
    'app@v2 read sum as 0, not 3: `x` is absent in v1; `y` is absent in v1',
  );
});

function generated(place, schema, sample) {
  const { path } = project(({ matrix, files }) => {
    matrix.versions = { v1: schema ? { schema: 'v1.json' } : {}, v2: {} };
    matrix.fields = { t: { at: { v1: place, v2: { ...place, path: 'u', codec: undefined } } } };
    matrix.scenarios = { one: { payloads: { v1: sample }, expect: { app: { t: 1 } } } };
    files['v1.json'] = schema ?? {};
    files['codecs.mjs'] =
      `export const tag = { decode: (t) => JSON.parse(t.slice(1)), encode: (n) => '#' + JSON.stringify(n) };`;
  });
  return [...makePayloadSource(loadProject(path('matrix.yaml')), 'v1', 1).systematic];
}

it.each([
  [{ codec: 'codecs.mjs#tag', values: { low: 1, high: 7 } }, '#1', ['#7']],
  [{ codec: 'codecs.mjs#tag', unit: 's' }, '#1', ['#0', '#3600']],
  [
    { unit: 'local', zone: 'Europe/Oslo' },
    '2026-01-05 10:00',
    ['2029-03-25 02:30', '2029-03-25 03:30', '2029-10-28 02:30'],
  ],
])('generates the values of %j that chance would miss', (keys, t, wanted) => {
  for (const schema of [undefined, { properties: { t: { type: 'string' } } }])
    expect(generated({ path: 't', ...keys }, schema, { t }).map(({ t }) => t)).toEqual(expect.arrayContaining(wanted));
});

it('narrows a last item, and keeps what the earlier ones hold', () => {
  const schema = { properties: { log: { type: 'array', items: { type: 'string' } } } };
  const payloads = generated({ path: 'log[-1]', values: { a: 'A', b: 'B' } }, schema, { log: ['start', 'A'] });
  expect(new Set(payloads.flatMap(({ log }) => log ?? []))).toEqual(new Set(['start', 'A', 'B']));
});

it('refuses a value in which a codec has left NaN', async () => {
  const place = project(({ files }) => {
    files['codecs.mjs'] = CODEC.replace("return ip + ':' + port", 'return [ip, Number(ip)]');
  });
  expect((await stopped(runIn(place))).message).toContain('it returned NaN');
});

it('names the line of a codec that is not there', async () => {
  const { exit, message } = await stopped(
    runIn(project(({ files }) => Object.assign(files, { 'codecs.mjs': 'export const other = 1;' }))),
  );
  expect([exit, message]).toEqual([
    3,
    expect.stringMatching(/matrix.yaml:\d+:\d+: .*has no function named address.decode$/),
  ]);
});

it('sees a change of the string alone in impact', async () => {
  const body = '{"n":1}';
  const { findings } = await folder({
    'matrix.yaml': {
      fourcell: 1,
      name: 'body',
      versions: { v1: { embedded: ['body'] }, v2: { embedded: [{ path: 'body', as: 'base64' }] } },
      consumers: { app: { builds: { v1: { module: 'v1.mjs', handles: { v2: 'direct' } } } } },
      scenarios: { one: { payloads: { v1: { body }, v2: { body: btoa(body) } }, expect: { app: { n: 1 } } } },
    },
    'v1.mjs': 'export default (p) => ({ n: JSON.parse(p.body).n });',
  }).answer(1, ['impact']);
  expect(messagesOf({ findings })).toEqual([
    expect.stringContaining('`body` changes from a string of JSON to a string of base64 of JSON in v2'),
  ]);
});
