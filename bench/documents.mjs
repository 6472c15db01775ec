// `diff` on OpenAPI documents of 2,000 operations against ones of 500, whose components are shared and recursive.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { schemaOf } from './schema.mjs';
import { fourcell, inScratch, peakMemory, race, ratio } from './timing.mjs';

const OPERATIONS = 500;

/** In `dense` components, each leads to every other, so that every part has every break. */
const CASES = [
  ['dense', 'far'],
  ['dense', 'shared'],
  ['dense', 'many'],
  ['layered', 'many'],
];

/** An API with a component for each operation, the same on every call. Version 1 tightens limits, which breaks requests. */
export function documentOf(shape, change, count, version) {
  const text = JSON.stringify(schemaOf(shape, change, count, version).$defs);
  const schemas = JSON.parse(text.replaceAll('#/$defs/', '#/components/schemas/'));
  const json = (schema) => ({ content: { 'application/json': { schema } } });
  const paths = Array.from({ length: count }, (_, i) => {
    const resource = { $ref: `#/components/schemas/${i}` };
    const parameters = [
      { name: 'id', in: 'path', required: true, schema: { type: 'string' } },
      { name: 'limit', in: 'query', schema: { type: 'integer', maximum: 100 } },
    ];
    const page = { type: 'object', required: ['data'], properties: { data: { type: 'array', items: resource } } };
    const responses = { 200: { description: 'Found', ...json(i % 2 ? resource : page) } };
    return [`/resources${i}/{id}`, { post: { parameters, requestBody: json(resource), responses } }];
  });
  const info = { title: 'API', version: String(version) };
  return { openapi: '3.1.0', info, paths: Object.fromEntries(paths), components: { schemas } };
}

function figuresOf(shape, change, count) {
  return inScratch((cwd) => {
    for (const v of [0, 1]) writeFileSync(join(cwd, `v${v}.json`), JSON.stringify(documentOf(shape, change, count, v)));
    const check = (out) => {
      const broken = JSON.parse(out).parts.filter(({ verdict }) => verdict === 'breaks');
      return broken.every(({ name }) => name.endsWith('request')) && (shape !== 'dense' || broken.length === count);
    };
    const command = { argv: fourcell('diff', 'v0.json', 'v1.json'), cwd, code: 1, check };
    return { ...race({ ms: command }, 1), memory: peakMemory(command), bytes: statSync(join(cwd, 'v0.json')).size };
  });
}

export function measure() {
  return CASES.flatMap(([shape, change]) => {
    const [small, large] = [OPERATIONS, 4 * OPERATIONS].map((count) => figuresOf(shape, change, count));
    const name = `diff, ${shape}, ${change}`;
    return [
      ratio(`${name}: 500 operations over a minute`, small.ms, 60_000, 1),
      ratio(`${name}: 500 operations over 1 GB`, small.memory, 1000, 1, 'MB'),
      ratio(`${name}: ${(large.bytes / 1e6).toFixed(1)} MB over a quarter of it`, large.ms, small.ms, 5),
    ];
  });
}
