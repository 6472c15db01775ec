import { expect, it } from 'vitest';
import { diffSchemas } from '../../src/schema/diff/diff-schemas.js';
import { folder } from '../support/folder.js';
import { record } from '../support/projects.js';

const [text, whole] = [{ type: 'string' }, { type: 'integer' }];
const loose = (properties) => ({ type: 'object', properties });
const json = (schema) => ({ content: { 'application/json': { schema } } });
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const api = (operations, schemas = {}) => ({
  openapi: '3.0.3',
  paths: Object.fromEntries(Object.entries(operations).map(([name, post]) => [`/${name}`, { post }])),
  components: { schemas },
});

const sends = (schema, required = true) => ({ requestBody: { required, ...json(schema) } });
const asks = (schema, required = false) => ({ parameters: [{ name: 'q', in: 'query', required, schema }] });
const writes = (schema, style) => ({ parameters: [{ name: 'q', in: 'query', schema, ...style }] });
const texts = { type: 'array', items: text };
const open = (...values) => ({ ...text, 'x-extensible-enum': values });
const holds = (contentSchema) => ({ ...text, contentMediaType: 'application/json', contentSchema });
const answers = (schema, status = 200) => ({ responses: { [status]: json(schema) } });
const as = (mediaType, schema) => ({ content: { [mediaType]: { schema } } });
const nullable = (schema) => [schema, { ...schema, nullable: true }];
const field = (wrap, old, next) => [wrap(record({ a: old })), wrap(record({ a: next }))];

/** The parts that are not identical, each as its verdict and the paths of its witnesses. */
const summary = ({ parts }) =>
  Object.fromEntries(
    parts
      .filter(({ verdict }) => verdict !== 'identical')
      .map(({ name, verdict, witnesses, dropped = [] }) => [
        name.replace('POST /', ''),
        [verdict, ...witnesses.map(({ path }) => path), ...dropped.map((path) => `-${path}`)].join(' '),
      ]),
  );

function compare(old, next, options = {}) {
  const place = folder({ 'old.json': old, 'new.json': next });
  return diffSchemas(place.path('old.json'), place.path('new.json'), options);
}

/** By operation and part: the old operation, the new one, and what must be said of the part. */
const CHANGES = {
  'newParameter request': [{}, asks(text, true), 'breaks query.q'],
  'optionalParameter request': [{}, asks(text), 'no-break-found'],
  'goneParameter request': [asks(text), {}, 'breaks query.q'],
  'parameterEnum request': [asks({ enum: ['a', 'b'] }), asks({ enum: ['a'] }), 'breaks query.q'],
  'default request': [asks({ ...whole, default: 20 }), asks({ ...whole, default: 50 }), 'breaks query.q'],
  'goneDefault request': [asks({ ...whole, default: 20 }), asks(whole), 'breaks query.q'],
  'newDefault request': [asks(whole), asks({ ...whole, default: 20 }), 'no-break-found'],
  'unusedDefault request': [...[1, 2].map((n) => asks({ ...whole, default: n }, true)), 'no-break-found'],
  'bodyDefault request': [
    ...['USD', 'EUR'].map((name) => sends(loose({ a: { ...text, nullable: true, default: name } }))),
    'breaks a',
  ],
  'toList request': [asks(text), asks(texts), 'breaks query.q'],
  'toText request': [asks(whole), asks(text), 'no-break-found'],
  'toShortText request': [asks(whole), asks({ ...text, maxLength: 2 }), 'breaks query.q'],
  'explode request': [asks(texts), writes(texts, { explode: false }), 'breaks query.q'],
  'style request': [
    ...['form', 'pipeDelimited'].map((style) => writes(texts, { style, explode: false })),
    'breaks query.q',
  ],
  'scalarExplode request': [asks(text), writes(text, { explode: false }), 'no-break-found'],
  'fewerKnown request': [asks(open('a', 'b')), asks(open('a')), 'breaks query.q'],
  'moreKnown request': [...field(sends, open('a'), open('a', 'b')), 'no-break-found'],
  'encoding 200': [
    ...field(answers, ...['base64', 'base32'].map((e) => ({ ...text, contentEncoding: e }))),
    'breaks a',
  ],
  'sameEncoding request': [
    ...field(sends, { ...text, format: 'byte' }, { ...text, contentEncoding: 'base64' }),
    'no-break-found',
  ],
  'mediaType request': [
    ...field(sends, ...['image/png', 'image/gif'].map((type) => ({ ...text, contentMediaType: type }))),
    'breaks a',
  ],
  'content request': [...field(sends, holds(loose({ n: whole })), holds(record({ n: whole }))), 'breaks a'],
  'widerContent request': [...field(sends, holds(loose({})), holds(loose({ n: whole }))), 'no-break-found'],
  'int64 request': [...field(sends, whole, { ...whole, format: 'int64' }), 'breaks a'],
  'bodyRequired request': [sends(text, false), sends(text), 'breaks contentType'],
  'goneBody request': [sends(text), {}, 'breaks contentType'],
  'type request': [...field(sends, text, whole), 'breaks a'],
  'format request': [...field(sends, { ...text, format: 'date' }, { ...text, format: 'date-time' }), 'breaks a'],
  'width request': [...field(sends, { ...whole, format: 'int64' }, { ...whole, format: 'int32' }), 'breaks a'],
  'pattern request': [...field(sends, text, { ...text, pattern: '^a' }), 'breaks a'],
  'wider request': [...field(sends, whole, { type: 'number' }), 'no-break-found'],
  'alternative request': [...field(sends, { oneOf: [text, whole] }, { oneOf: [text] }), 'breaks a'],
  'goneKey request': [sends(loose({ a: text, b: text })), sends(loose({ a: text })), 'no-break-found -b'],
  'newKey request': [sends(loose({})), sends(loose({ a: text })), 'breaks-on-undeclared-keys a'],
  'several request': [
    { ...sends(loose({ a: text, b: text })), ...asks(text) },
    { ...sends(record({ a: text, b: whole })), ...asks(whole) },
    'breaks a b b query.q',
  ],
  'optional 200': [answers(record({ a: text })), answers(loose({ a: text })), 'breaks a'],
  'nullable 200': [...field(answers, text, { ...text, nullable: true }), 'breaks a'],
  'narrower 200': [...field(answers, { enum: [1, 2] }, { enum: [1] }), 'no-break-found'],
  'goneOptional 200': [answers(loose({ a: text })), answers(loose({})), 'breaks-on-undeclared-keys a'],
  'goneSchema 200': [answers(text), answers(undefined), 'breaks $'],
  'goneMedia 200': [
    answers(text),
    { responses: { 200: { content: { 'text/csv': {} } } } },
    'breaks content.application/json',
  ],
  'goneHeader 200': [
    { responses: { 200: { headers: { tag: { required: true, schema: text } } } } },
    { responses: { 200: {} } },
    'breaks header.tag',
  ],
  'nullableEnum 200': [...field(answers, ...nullable({ ...text, enum: ['a'] })), 'breaks a'],
  'nullableAllOf 200': [...field(answers, ...nullable({ ...text, allOf: [text] })), 'breaks a'],
  'impliedObject 200': [
    answers(record({ a: text })),
    answers({ allOf: [{ properties: { a: text }, required: ['a'] }] }),
    'no-break-found',
  ],
  'bareParameter request': [
    ...[text, whole].map((type) => ({ parameters: [{ name: 'q', in: 'query', ...type }] })),
    'breaks query.q',
  ],
  'stream 200': [
    ...[text, whole].map((itemSchema) => ({
      responses: { 200: { content: { 'application/jsonl': { itemSchema } } } },
    })),
    'breaks $',
  ],
  'takesMore request': [{ requestBody: as('image/png', text) }, { requestBody: as('image/*', text) }, 'no-break-found'],
  'takesLess request': [
    { requestBody: as('*/*', record({ a: text })) },
    sends(record({ a: whole }), false),
    'breaks a contentType',
  ],
  'saysMore 200': [{ responses: { 200: as('*/*', text) } }, answers(text), 'no-break-found'],
  'saysOther 200': [{ responses: { 200: as('*/*', text) } }, answers(whole), 'breaks $'],
  'saysLess 200': [answers(text), { responses: { 200: as('*/*', text) } }, 'breaks content.application/json'],
  'fromDefault 404': [answers(text, 'default'), { responses: { default: json(text), 404: json(whole) } }, 'breaks $'],
  'besideDefault 404': [answers(text, 'default'), { responses: { default: json(text), 404: {} } }, 'added'],
  'toDefault 404': [{ responses: { default: json(whole), 404: json(text) } }, answers(whole, 'default'), 'breaks $'],
  'onlyDefault 200': [answers(text, 'default'), { responses: { default: json(text), 200: json(whole) } }, 'breaks $'],
  'errorDefault 202': [{}, { 202: json(whole) }]
    .map((more) => ({ responses: { 200: {}, default: json(text), ...more } }))
    .concat('added'),
  'goneSuccess 201': [answers(text, 201), {}, 'removed'],
  'goneError 404': [answers(text, 404), {}, 'no-break-found'],
  'newError 404': [{}, answers(text, 404), 'added'],
  'toRange 200': [answers(text), answers(whole, '2XX'), 'breaks $'],
  'fromRange 200': [answers(text, '2XX'), answers({ enum: ['a'] }), 'no-break-found'],
};

it('judges each change to a body, a parameter or a status', async () => {
  const version = (at) =>
    api(Object.fromEntries(Object.entries(CHANGES).map(([name, row]) => [name.split(' ')[0], row[at]])));
  const expected = Object.fromEntries(Object.entries(CHANGES).map(([name, row]) => [name, row[2]]));
  expect(summary(await compare(version(0), version(1)))).toEqual(expected);
});

it('tells the alternatives of a union apart by its discriminator', async () => {
  const union = (names, mapping = {}) => ({ oneOf: names.map(ref), discriminator: { propertyName: 'by', mapping } });
  const schemas = {
    Card: loose({ by: text, pan: text }),
    Cash: loose({ by: text }),
    Wire: loose({ by: { enum: ['wire'] }, iban: text }),
  };
  const version = (one, other) => api({ a: { ...sends(one), ...answers(one) }, b: sends(other) }, schemas);
  const answer = await compare(
    version(union(['Card', 'Wire']), union(['Card'], { card: 'Card', visa: ref('Card').$ref })),
    version(union(['Card', 'Cash', 'Wire']), union(['Card'], { card: 'Card' })),
  );
  expect(summary(answer)).toEqual({ 'a request': 'no-break-found', 'a 200': 'breaks by', 'b request': 'breaks by' });
  expect(answer.parts.flatMap(({ witnesses }) => witnesses.map(({ payload }) => payload.by))).toEqual(['Cash', 'visa']);
});

it('finds an operation wherever a document may put one, in any order', async () => {
  const version = (type, twins) => ({
    openapi: '3.0.3',
    paths: {
      '/a': {
        $ref: '#/x-shared',
        post: answers(type),
        PUT: answers(type),
        additionalOperations: { COPY: answers(type) },
      },
      ...Object.fromEntries(twins.map((name) => [`/{${name}}`, { get: answers({ enum: [name] }) }])),
    },
    'x-shared': { get: answers(type) },
    'x-webhooks': { paid: { post: sends(type) } },
  });
  const broken = ['GET /a 200', 'a 200', 'PUT /a 200', 'COPY /a 200', 'POST paid request'];
  expect(summary(await compare(version(text, ['x', 'y']), version(whole, ['y', 'x'])))).toEqual(
    Object.fromEntries(broken.map((name) => [name, 'breaks $'])),
  );
});

it('leaves a part undecided if no payload fits its writer', async () => {
  const version = (type) => api({ a: answers(record({ n: type, kind: { ...text, enum: [1] } })) });
  const { ok, parts } = await compare(version(text), version(whole));
  expect([ok, ...parts.map(({ undecided }) => undecided)]).toEqual([false, undefined, ['$']]);
});

it('does not compare an XML body, and passes its change only if JSON has the same schema', async () => {
  const version = (schema) =>
    api({
      alone: { responses: { 200: as('application/xml', schema) } },
      both: { responses: { 200: { content: { 'text/xml': { schema }, 'application/json': { schema } } } } },
      same: { responses: { 200: as('application/atom+xml', text) } },
    });
  const { parts } = await compare(version({ ...text, xml: { name: 'a' } }), version({ ...text, xml: { name: 'b' } }));
  expect(parts.filter(({ name }) => name.endsWith('200')).map(({ ok, notCompared }) => [ok, notCompared])).toEqual([
    [false, ['application/xml']],
    [true, ['text/xml']],
    [true, undefined],
  ]);
});

it('compares the subtypes that inherit a discriminator', async () => {
  const Pet = { ...record({ kind: text }), discriminator: { propertyName: 'kind' } };
  const subtype = (lives) => ({ allOf: [ref('Pet'), record({ lives })] });
  const version = (lives) =>
    api({ a: { ...sends(ref('Pet')), ...answers(ref('Pet')) } }, { Pet, Cat: subtype(lives), Dog: subtype(text) });
  const answer = await compare(version({ type: 'number' }), version(whole));
  expect(summary(answer)).toEqual({ 'a request': 'breaks lives', 'a 200': 'no-break-found' });
  expect(answer.newReadsOld.witnesses[0].payload.kind).toBe('Cat');
});

it.each([
  [{ result: { tools: [{ name: 'a', inputSchema: {} }], nextCursor: 'p2' } }, 'lacks the last page of its tools'],
  [{ output: [{ type: 'mcp_list_tools', server_label: 'crm', tools: [], error: 'down' }] }, 'lacks the tools of crm'],
])('refuses a list of tools that is not whole (%#)', async (incomplete, reason) => {
  const whole = [{ name: 'a', inputSchema: {} }];
  await expect(compare(incomplete, whole)).rejects.toThrow(reason);
  await expect(compare(whole, incomplete)).rejects.toThrow(reason);
});

it('fails on the other direction only with both, and on undeclared keys only with strict', async () => {
  const [old, next] = [
    api({ a: sends(loose({ n: whole })) }),
    api({ a: sends(loose({ n: { type: 'number' }, m: text })), b: {} }),
  ];
  const [plain, both, strict] = await Promise.all(
    [{}, { both: true }, { strict: true }].map((o) => compare(old, next, o)),
  );
  expect([plain.ok, both.ok, strict.ok]).toEqual([true, false, false]);
  expect(summary(both)).toEqual({ 'a request': 'breaks n m', b: 'added' });
  expect(
    [both.oldReadsNew, both.newReadsOld].map(({ witnesses }) =>
      witnesses.map(({ path, reversed }) => [path, reversed]),
    ),
  ).toEqual([[['n', true]], [['m', undefined]]]);
});

it('gives every part its verdict, and every break a witness, where all definitions lead to each other', {
  tags: 'slow',
}, async () => {
  const count = 150;
  const version = (maximum) => {
    const numbers = [...Array(count).keys()];
    const node = (i) =>
      loose({
        next: ref((i + 1) % count),
        far: ref((i * 2) % count),
        n: { ...whole, maximum: i % 75 ? 9 : maximum + i },
      });
    return api(Object.fromEntries(numbers.map((i) => [i, { ...sends(ref(i)), ...answers(ref(i)) }])), {
      ...numbers.map(node),
    });
  };
  const { parts } = await compare(version(9), version(8));
  const verdicts = (word) => [
    ...new Set(parts.filter(({ name }) => name.endsWith(word)).map(({ verdict }) => verdict)),
  ];
  expect([verdicts('request'), verdicts('200')]).toEqual([['breaks'], ['no-break-found']]);
  const values = parts.flatMap(({ witnesses }) =>
    witnesses.map(({ payload }) => /"n":(\d+)/.exec(JSON.stringify(payload))[1]),
  );
  expect([...new Set(values)].sort()).toEqual(['84', '9']);
});

it('compares tool sets, and writes the reports of a pull request', async () => {
  const tool = (name, inputSchema, more = {}) => ({ name, inputSchema, ...more });
  const place = folder({
    'old.json': {
      tools: [
        tool('find', loose({}), { description: 'Finds' }),
        tool('get', loose({}), { outputSchema: loose({}) }),
        tool('gone', loose({})),
      ],
    },
    'new.json': {
      tools: [
        tool('find', record({ q: true }), { description: '<b>Seeks' }),
        tool('get', loose({})),
        tool('new', loose({})),
      ],
    },
    'schema.json': loose({}),
  });
  const env = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: 'summary.md' };
  const answer = await place.answer(1, ['diff', 'old.json', 'new.json', '--out', 'out'], { env });
  expect(summary(answer)).toEqual({
    find: 'no-break-found',
    'find input': 'breaks q',
    'get output': 'removed',
    gone: 'removed',
    new: 'added',
  });
  expect(answer.parts[0].description).toEqual({ old: 'Finds', new: '<b>Seeks' });
  expect(answer.written).toEqual(['out/diff.json', 'out/diff.md', 'out/diff.junit.xml']);
  expect(place.read('summary.md')).toBe(place.read('out/diff.md'));
  expect(place.read('out/diff.md')).toMatch(/3 of 6 parts break.*find input: breaks.*Seeks/s);
  expect(place.read('out/diff.md')).not.toMatch(/[^\\]<b>/);
  expect(place.read('out/diff.junit.xml')).toContain('tests="6" failures="3"');
  expect((await place.failure(2, ['diff', 'old.json', 'schema.json'])).error).toBe(
    'old.json is a tool set, and schema.json is a schema',
  );
});

const func = (parameters) => ({ type: 'function', name: 'f', parameters });
const server = (...allowed) => ({ type: 'mcp', server_label: 'crm', ...(allowed[0] && { allowed_tools: allowed }) });
const toolset = (configs) => ({ type: 'mcp_toolset', mcp_server_name: 'crm', configs });

it.each([
  ['the last tool is gone', [func({})], [], { f: 'removed' }],
  ['arguments are said to be an object', [func({})], [func({ type: 'object' })], {}],
  ['a function becomes a custom tool', [func({})], [{ type: 'custom', name: 'f' }], { 'f input': 'breaks $' }],
  ['a built-in tool is gone', [func({}), { type: 'web_search' }], [func({})], { 'web_search.*': 'removed' }],
  ['a server is gone', [func({}), server()], [func({})], { 'crm.*': 'removed' }],
  ['fewer tools are allowed', [server('a', 'b')], [server('a')], { 'crm.* input': 'breaks name' }],
  ['all tools are allowed', [server('a')], [server()], { 'crm.* input': 'no-break-found' }],
  ['a member is disabled', [toolset()], [toolset({ a: { enabled: false } })], { 'crm.* input': 'breaks name' }],
])('compares tool sets where %s', async (_, old, next, said) => {
  expect(summary(await compare(old, next))).toEqual(said);
});

it('warns of a tool whose schema it cannot find', async () => {
  const tools = [
    { name: 'a', input_schema: {} },
    { name: 'b', inputschema: loose({}) },
  ];
  const { stderr } = await folder({ 'tools.json': tools }).exec(['diff', 'tools.json', 'tools.json']);
  expect(stderr).toContain('tools.json gives b no input schema');
});

it("keeps users' names as text in Markdown", async () => {
  const place = folder({
    'old.json': api({ '<img src=x>': sends(text) }),
    'new.json': api({ '<img src=x>': sends(whole) }),
  });
  await place.answer(1, ['diff', 'old.json', 'new.json', '--out', 'out']);
  expect(place.read('out/diff.md')).not.toMatch(/[^\\]<img/);
});

it('refuses two documents that have no operation', async () => {
  await expect(compare(api({}), api({}))).rejects.toThrow(/has an operation to compare/);
});
