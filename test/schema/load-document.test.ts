import { describe, expect, it } from 'vitest';
import { loadSchema } from '../../src/schema/load.js';
import { loadDocument } from '../../src/schema/load-document.js';
import { getValidator } from '../../src/schema/validator.js';
import { folder } from '../support/folder.js';

const text = { type: 'string' };
const json = (schema) => ({ content: { 'application/json': { schema } } });
const accepted = (bundle, values) => values.filter((value) => getValidator(bundle).accepts(value));
const labelOf = ({ name, mediaType }) => (mediaType ? `${name} ${mediaType}` : name);
const partsOf = (document) => {
  const { operations } = loadDocument(folder({ 'api.json': document }).path('api.json'));
  return Object.fromEntries(operations.flatMap(({ parts }) => parts).map((part) => [labelOf(part), part]));
};

const user = { $ref: '#/components/schemas/User' };
const api = {
  openapi: '3.0.3',
  paths: {
    '/users/{id}': {
      parameters: [{ $ref: '#/components/parameters/Id' }, { name: 'x-team', in: 'header', schema: text }],
      put: {
        parameters: [{ name: 'X-Team', in: 'header', required: true, schema: text }],
        requestBody: { required: true, content: { ...json(user).content, 'text/plain': { schema: text } } },
        responses: { 200: { ...json(user), headers: { ETag: { required: true, schema: text } } }, 204: {} },
      },
    },
  },
  webhooks: { joined: { post: { requestBody: json(user) } } },
  components: {
    parameters: { Id: { name: 'id', in: 'path', required: true, schema: { type: 'integer' } } },
    schemas: {
      Id: { type: 'integer', readOnly: true },
      Stored: { properties: { id: { $ref: '#/components/schemas/Id' } } },
      Whole: { required: ['id', 'secret'] },
      User: {
        allOf: [{ $ref: '#/components/schemas/Stored' }, { $ref: '#/components/schemas/Whole' }],
        properties: { secret: { ...text, writeOnly: true } },
      },
    },
  },
};
const tools = { tools: [{ name: 'get_quote', inputSchema: { required: ['a'] }, outputSchema: { required: ['b'] } }] };

describe('a whole document', () => {
  it('has an envelope and a body for each media type, which share definitions by direction', () => {
    const parts = partsOf(api);
    expect(Object.entries(parts).map(([label, { holds, direction }]) => [label, holds, direction])).toEqual([
      ['PUT /users/{id} request application/json', 'body', 'in'],
      ['PUT /users/{id} request text/plain', 'body', 'in'],
      ['PUT /users/{id} request', 'envelope', 'in'],
      ['PUT /users/{id} 200 application/json', 'body', 'out'],
      ['PUT /users/{id} 200', 'envelope', 'out'],
      ['PUT /users/{id} 204', 'envelope', 'out'],
      ['POST joined request application/json', 'body', 'out'],
      ['POST joined request', 'envelope', 'out'],
    ]);
    expect(new Set(Object.values(parts).map((part) => part.schema.defs)).size).toBe(2);
  });

  it('gathers parameters, headers and media types in envelopes', () => {
    const parts = partsOf(api);
    const call = { path: { 1: 7 }, header: { 'x-team': 'a' }, contentType: 'text/plain' };
    const { contentType: _, ...bodiless } = call;
    const wrong = [bodiless, { ...call, header: {} }, { ...call, path: { 1: 'a' } }, { ...call, query: { q: 1 } }];
    expect(accepted(parts['PUT /users/{id} request'].schema, [call, ...wrong])).toEqual([call]);
    const answer = { header: { etag: 'a', more: 1 }, content: { 'application/json': true } };
    const lacking = [{ header: answer.header }, { content: answer.content }];
    expect(accepted(parts['PUT /users/{id} 200'].schema, [answer, ...lacking])).toEqual([answer]);
  });

  it('reads OpenAPI 2.0 into the same parts', () => {
    const form = [
      { name: 'photo', in: 'formData', type: 'file', required: true },
      { name: 'n', in: 'query', type: 'integer', maximum: 5 },
    ];
    const put = { parameters: [{ name: 'it', in: 'body', schema: text }], responses: { 200: { schema: text } } };
    const post = { consumes: ['multipart/form-data'], parameters: form };
    const old = partsOf({ swagger: '2.0', paths: { '/a': { put, post } } });
    const fits = (key, values) => accepted(old[key].schema, values);
    expect(fits('PUT /a request application/json', ['a', 1])).toEqual(['a']);
    expect(fits('PUT /a 200 application/json', ['a', 1])).toEqual(['a']);
    expect(fits('POST /a request multipart/form-data', [{ photo: '' }, {}])).toEqual([{ photo: '' }]);
    const calls = [5, 6].map((n) => ({ query: { n }, contentType: 'multipart/form-data' }));
    expect(fits('POST /a request', calls)).toEqual([calls[0]]);
  });

  it('reads tools, and nothing else', () => {
    expect(Object.keys(partsOf(tools))).toEqual(['get_quote input', 'get_quote output']);
    const f = folder({ 'schema.json': text, 'payload.json': { a: 1 } });
    expect(['schema.json', 'payload.json'].map((name) => loadDocument(f.path(name)))).toEqual([undefined, undefined]);
  });
});

describe('one part', () => {
  const load = (reference) => loadSchema(reference, folder({ 'api.json': api, 'tools.json': tools }).dir);
  const users = [{ id: 1 }, { secret: 'a' }, {}];
  const put = 'api.json#/paths/~1users~1{id}/put';

  it.each([
    ['api.json#PUT /users/{id} request', users, [{ secret: 'a' }]],
    ['api.json#PUT /users/{id} 200', users, [{ id: 1 }]],
    [`${put}/requestBody/content/application~1json/schema`, users, [{ secret: 'a' }]],
    [`${put}/responses/200/content/application~1json/schema`, users, [{ id: 1 }]],
    ['api.json#/components/schemas/User', users, []],
    ['api.json#PUT /users/{id} request text/plain', ['a', 1], ['a']],
    ['tools.json#get_quote output', [{ a: 1 }, { b: 1 }], [{ b: 1 }]],
  ])('%s', (reference, values, valid) => {
    expect(accepted(load(reference).bundle, values)).toEqual(valid);
  });

  it.each([
    ['tools.json#get_quote', 'has no part named get_quote', 'Did you mean "get_quote input" or "get_quote output"?'],
    ['api.json#PUT /users/{id} 204', 'has no body with a schema', 'Did you mean "PUT /users/{id} 200"'],
    ['tools.json', 'is a list of tools, not a schema', 'Name a part'],
    [`${put}/responses/200`, 'is not a schema: it has content and headers', 'point at one'],
    [`${put}/responses/204`, 'is not a schema: OpenAPI has no schema at that place', 'point at one'],
    ['api.json#/components/schemas', 'is not a schema: it has Id, Stored, Whole and User', 'point at one'],
  ])('refuses %s', (reference, message, hint) => {
    expect(() => load(reference)).toThrow(
      expect.objectContaining({ message: expect.stringContaining(message), hint: expect.stringContaining(hint) }),
    );
  });
});
