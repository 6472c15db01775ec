import { describe, expect, it } from 'vitest';
import { stringify } from '../../src/base/json/text.js';
import { loadProject } from '../../src/project/load.js';
import { folder } from '../support/folder.js';
import { fare } from '../support/projects.js';

const load = (files) => loadProject(folder(files).path('matrix.yaml'));

/** The error, with the way to the scratch folder taken out. */
function refusal(files) {
  try {
    load(files);
  } catch ({ exitCode, message, hint }) {
    return { exit: exitCode, message: message.replace(/[^\s]*fourcell-test-\w+\//g, ''), hint };
  }
  throw new Error('it loaded');
}

const YAML = `fourcell: 1
name: 2024
versions:
  2: {}
  1.10:
  2025-03-31: {}
fields:
  404: { at: { 2: a, 1.10: b, 2025-03-31: c }, removeIn: 3.10 }
consumers:
  app:
    builds:
      1.10: &build { command: [sleep, 0.10], handles: { 2: direct } }
      007: { <<: *build, reads: 1.10 }
scenarios:
  10: { payloads: { 2: { a: 9007199254740993 } }, expect: { app: 1 } }
  9: { payloads: { 1.10: { b: 2 } } }
waivers:
  - { build: app@007, version: 1.10, field: 404, scenario: 10, fixture: null, reason: 1, until: 2030-01-31 }
traces:
`;

describe('a matrix file', () => {
  it('keeps names as typed and in order, and numbers to the last digit', () => {
    const { name, versions, fields, consumers, scenarios, waivers } = load({ 'matrix.yaml': YAML });
    expect([name, versions.map((v) => v.name), fields[0].removeIn]).toEqual([
      '2024',
      ['2', '1.10', '2025-03-31'],
      '3.10',
    ]);
    expect(consumers[0].builds.map(({ id, reads, code, timeoutMs }) => [id, reads, code.argv, timeoutMs])).toEqual([
      ['app@1.10', '1.10', ['sleep', '0.10'], 10_000],
      ['app@007', '1.10', ['sleep', '0.10'], 10_000],
    ]);
    expect(scenarios.map(({ name, payloads }) => [name, stringify(payloads['2025-03-31'])])).toEqual([
      ['10', '{"c":9007199254740993}'],
      ['9', '{"c":2}'],
    ]);
    expect(waivers).toMatchObject([{ version: ['1.10'], fixture: ['null'], field: ['404'], until: '2030-01-31' }]);
  });

  it.each([
    ['a byte order mark and CRLF', `\ufeff${YAML.replaceAll('\n', '\r\n')}`],
    ['CR alone', YAML.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\ufeff${YAML}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${YAML}`, 'utf16le').swap16()],
  ])('reads the same with %s', (_, saved) => {
    expect({ ...load({ 'matrix.yaml': saved }), dir: '' }).toEqual({ ...load({ 'matrix.yaml': YAML }), dir: '' });
  });

  it('has all its mistakes reported at once, each with its place and its cure', () => {
    const typed = YAML.replace('removeIn', 'removein')
      .replace('{ 2: direct }', '{ 3: direct }')
      .replace(', reads: 1.10', ', reads: 1.1, handles: {}')
      .replace('app: 1', 'app: 1, ap: 1')
      .replace('2030-01-31', '31.1.2030');
    expect(refusal({ 'matrix.yaml': typed }).message.split('\n')).toEqual([
      'matrix.yaml has 5 mistakes',
      'matrix.yaml:8:48: unknown key removein in fields.404',
      '  Did you mean removeIn?',
      'matrix.yaml:12:57: there is no version named 3',
      '  Use one of: 2, 1.10 or 2025-03-31.',
      'matrix.yaml:13:33: there is no version named 1.1',
      '  Did you mean 1.10?',
      'matrix.yaml:15:69: there is no consumer named ap',
      '  Did you mean app?',
      'matrix.yaml:18:97: 31.1.2030 is not a date',
      '  Write it as 2027-01-31.',
    ]);
  });

  it('is read on past a misspelt key or value, for the mistakes behind it', () => {
    const { message } = refusal(
      fare(({ matrix, builds }) => {
        builds.v1 = { modul: 'till-v1.mjs', handles: { v2: 'adaptor' } };
        builds.v2.handles.v3 = 'direct';
        matrix.waivers = [{ build: 'til@v1', fixture: ['mising'], reason: 'why' }];
      }),
    );
    expect(message.split('\n').filter((line) => line.startsWith('  '))).toEqual(
      ['module', 'adapter', 'v1', 'till@v1', 'missing'].map((name) => `  Did you mean ${name}?`),
    );
  });

  it.each([
    ['', 'matrix.yaml:1:1: this is not a matrix file'],
    ['name: a\nname: b', 'matrix.yaml:2:1: the key name is repeated'],
    ['versions:\n\tv1: {}', expect.stringMatching(/^matrix\.yaml:2:1: Tabs/)],
    ['path: *.a', 'matrix.yaml:1:7: *.a names no anchor'],
    [Buffer.from('name: caf\xe9', 'latin1'), 'matrix.yaml:1:10: this is not UTF-8 text'],
  ])('that is %j cannot be read', (text, message) => {
    expect(refusal({ 'matrix.yaml': text })).toMatchObject({ exit: 2, message });
  });
});

it.each([
  ['matrix.yaml', `\`\`\`yaml\n${YAML}\`\`\``, 'Remove the ``` lines around it, which are Markdown.'],
  [
    'matrix.yaml',
    YAML.replace(': 1', ':\u00a01'),
    'There is a no-break or other special space here. Type a plain one.',
  ],
  ['matrix.yaml', YAML.replace('    builds', '\tbuilds'), 'Indent with spaces, not tabs.'],
  ['matrix.yaml', YAML.replace(': 1', ': "1"'), 'Write the 1 without quotes.'],
  ['matrix.yaml', YAML.replace(' 2024', ''), 'Give name a value, or remove it.'],
  ['old.json', '```json\n{}\n```', 'Remove the ``` lines around it, which are Markdown.'],
  ['old.json', '{ "cost": 1 // dollars\n}', 'Remove the comment. JSON has none.'],
  ['old.json', '{ "cost": 1,\n}', 'Remove the comma before this bracket.'],
  ['old.json', '{ "cost": NaN }', 'JSON has no NaN or Infinity. Write a number, or null.'],
  ['old.json', '{ "cost": None }', 'That is Python. Write true, false or null.'],
  ['v1.schema.json', '{ “type”: “object” }', 'Use straight double quotes.'],
])('names a slip in %s (%#)', (name, text, hint) => {
  expect(refusal({ ...fare(), [name]: text })).toMatchObject({ exit: 2, hint });
});

describe('one mistake', () => {
  const cost = ({ matrix }) => matrix.fields.cost;
  const ride = ({ matrix }) => matrix.scenarios.ride;
  const till = ({ matrix }) => matrix.consumers.till;
  const dualField = ({ builds }) => (builds.v1.handles.v2 = 'dual-field');
  const fixture = (p, kind, payload, more) => (ride(p).fixtures = [{ kind, version: 'v2', payload, ...more }]);
  const waiver = (p, more) => (p.matrix.waivers = [{ build: 'till@v1', fixture: 'zero', reason: 'why', ...more }]);

  it.each([
    ['fourcell: expected 1, got 2', (p) => (p.matrix.fourcell = 2)],
    ['missing required key: name', (p) => delete p.matrix.name],
    ['scenarios: expected at least 1 key, got 0', (p) => (p.matrix.scenarios = {})],
    ["no scenario's v1 payload holds costs", (p) => (cost(p).at.v1.path = 'costs')],
    ["no scenario's v2 payload holds curency", (p) => (cost(p).at.v2.currencyPath = 'curency')],
    ['cost[ is not a path', (p) => (cost(p).at.v1.path = 'cost[')],
    ['cost has other wildcards in v2 than in v1', (p) => (cost(p).at.v1.path = 'cost.*')],
    ['secs is neither a unit nor an ISO 4217 code', (p) => (cost(p).at.v1.unit = 'secs')],
    ['cost is duration in v1 but money in v2', (p) => (cost(p).at.v1.unit = 'ms')],
    ['money needs exactly one currency, and this has 0', (p) => delete cost(p).at.v2.currencyPath],
    ['unit, scale and values exclude each other, as do values and "as"', (p) => (cost(p).at.v1.scale = 100)],
    ['there is no version named v3', (p) => (cost(p).at.v3 = 'cost')],
    ['"free" cannot be the default of cost', (p) => (cost(p).default = 'free')],
    [
      'fields.cost.conflict: expected "reject", "prefer-old" or "prefer-new", got "prefer_new"',
      (p) => (cost(p).conflict = 'prefer_new'),
    ],
    ['soon is no release or date', (p) => (cost(p).removeIn = 'soon')],
    ['dual-field needs a conflict policy for cost', (p) => dualField(p) && delete cost(p).conflict],
    [
      'dual-field is for an older build on a newer version, and v1 is older than v2',
      (p) => (p.builds.v2.handles.v1 = 'dual-field'),
    ],
    ['v1 is the version that till@v1 reads, so it is always direct', (p) => (p.builds.v1.handles.v1 = 'adapter')],
    ['v1 needs exactly one of module and command', (p) => (p.builds.v1.command = ['cat'])],
    ['stream only goes with command', (p) => (p.builds.v1.stream = true)],
    ['consumers.till.builds.v1.command: expected array, got string', (p) => (p.builds.v1 = { command: 'jq .cost' })],
    ['there is no version named spare', (p) => (p.builds.spare = p.builds.v1)],
    [
      'v1 has no schema to validate with',
      (p) => delete p.matrix.versions.v1.schema && Object.assign(p.builds.v1, { validate: true }),
    ],
    ['no adapter leads from v1 to v2', (p) => delete p.matrix.adapters.up],
    [
      'two routes of adapters lead from v2 to v1: down, and also',
      (p) => (p.matrix.adapters.also = p.matrix.adapters.down),
    ],
    ['there is no version named V1', (p) => (p.matrix.adapters.up.from = 'V1')],
    ['no scenario has an expect for till', (p) => delete ride(p).expect],
    ['the expect for till is empty', (p) => (ride(p).expect.till = {})],
    ['this expect names due, which till ignores', (p) => (till(p).ignore = ['due'])],
    ['an empty unresolvedWhen matches every reading', (p) => (till(p).unresolvedWhen = {})],
    ['till cannot both refuse this scenario and meet an expect', (p) => (ride(p).refuses = ['till'])],
    ['the v1 payload of ride is not valid: route: expected string, got number', (p) => (p.files['old.json'].route = 7)],
    [
      'the payloads of ride disagree on cost: in v1, cost is 12.5 USD; in v2, cost_minor is 125 minor USD',
      (p) => (p.files['new.json'].cost_minor = 125),
    ],
    [
      'the payloads of ride disagree on cost: in v1, cost is 12.5 USD; in v2, cost_minor is 1250 minor EUR',
      (p) => (p.files['new.json'].currency = 'EUR'),
    ],
    ['in the v2 payload of ride, cost (1) and cost_minor (1250) disagree', (p) => (p.files['new.json'].cost = 1)],
    [
      "old.json:3:1: cannot be read as JSON: Quoted object key expected but got '}'",
      (p) => (p.files['old.json'] = '{\n  "cost": 1,\n}'),
    ],
    [
      'cannot derive the v2 payload of ride: v2 refuses the result: missing required key: seat',
      (p) => delete ride(p).payloads.v2 && p.files['v2.schema.json'].required.push('seat'),
    ],
    [
      'ride has no v2 payload, and there are no fields to derive one from',
      (p) => delete ride(p).payloads.v2 && delete p.matrix.fields,
    ],
    ['this conflict fixture has no conflict in cost', (p) => fixture(p, 'conflict', 'new.json', { field: 'cost' })],
    ['this dual fixture carries no old spelling', (p) => fixture(p, 'dual', 'new.json')],
    ['there is no field named cots', (p) => fixture(p, 'missing', {}, { field: 'cots' })],
    ['there is no build named till@v3', (p) => waiver(p, { build: 'till@v3' })],
    [
      'waivers[0].fixture: expected "base", "dual", "conflict", "missing", "null", "zero", "unknown-unit", "extra" or 3 more, got "zeros"',
      (p) => waiver(p, { fixture: 'zeros' }),
    ],
    ['there is no scenario named rid', (p) => waiver(p, { scenario: ['ride', 'rid'] })],
    ['a waiver needs a reason', (p) => waiver(p, { reason: ' ' })],
  ])('%s', (words, change) => {
    const { exit, message, hint } = refusal(fare(change));
    const [, place, rest] = /^(matrix\.yaml:\d+:\d+): (.*)$/s.exec(message) ?? [];
    expect([exit, Boolean(place), Boolean(hint), rest]).toEqual([2, true, true, words]);
  });

  it.each(['v1.schema.json', 'old.json', 'up.mjs'])('is exit 4 if %s does not exist', (name) => {
    const { exit, message } = refusal(fare(({ files }) => delete files[name]));
    expect([exit, message.replace(/:\d+:\d+/, '')]).toEqual([4, `matrix.yaml: ${name} does not exist`]);
  });
});

describe('a payload that is left out', () => {
  const scenario = (v2) =>
    load(fare(({ matrix }) => (matrix.scenarios.other = { payloads: { v2: { route: 'B2', ...v2 } } }))).scenarios[1];

  it('is derived', () => {
    const { payloads, given, inexpressibleIn } = scenario({ cost_minor: 29, currency: 'USD' });
    expect([payloads.v1, given, inexpressibleIn]).toEqual([{ route: 'B2', cost: 0.29 }, ['v2'], []]);
  });

  it('does not exist where its version cannot say a field', () => {
    const { payloads, inexpressibleIn } = scenario({ cost_minor: 29, currency: 'JPY' });
    expect([Object.keys(payloads), inexpressibleIn]).toEqual([
      ['v2'],
      [{ version: 'v1', fields: ['cost'], reason: 'cost_minor is in JPY, and the target can only say USD' }],
    ]);
  });
});
