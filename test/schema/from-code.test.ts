// @module-tag slow

import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { hashMatrix } from '../../src/commands/replay/merge.js';
import { loadProject } from '../../src/project/load.js';
import { getValidator } from '../../src/schema/validator.js';
import { folder, lacks, ROOT } from '../support/folder.js';
import { fare } from '../support/projects.js';

const project = (schema, more) =>
  folder(
    fare(({ matrix, files }) => {
      matrix.versions.v2.schema = schema;
      Object.assign(files, more);
    }),
  );
const load = (f) => loadProject(f.path('matrix.yaml'));

describe('a Zod schema', () => {
  const source = `import { z } from 'zod';
export const Fare = z.strictObject({
  route: z.string().refine((route: string) => !route.includes('a'), 'a closed route'),
  cost_minor: z.int().min(0).max(1e11),
  currency: z.enum(['USD', 'EUR', 'JPY']),
  seats: z.number().catch(1).optional(),
});`;
  function zod(more = {}) {
    const f = project('fare.ts#Fare', { 'fare.ts': source, ...more });
    symlinkSync(join(ROOT, 'node_modules'), f.path('node_modules'), 'junction');
    return f;
  }

  it('may wait or throw in a refinement', () => {
    const refinement =
      "(route: string) => { if (route === 'odd') throw new Error('no such route'); return Promise.resolve(route !== 'shut'); }";
    const waiting = source.replace("(route: string) => !route.includes('a')", refinement);
    const validator = getValidator(load(zod({ 'fare.ts': waiting })).versions[1].schema);
    const said = (route) =>
      validator
        .issues({ route, cost_minor: 1, currency: 'USD' })
        .map(({ message }) => message)
        .join();
    expect(['open', 'shut', 'odd'].map(said)).toEqual([
      '',
      'route: a closed route',
      expect.stringContaining('no such route'),
    ]);
  });

  it('is missed by the name that the user wrote', () => {
    const f = zod({ 'fare.ts': source.replace('const Fare', 'const Ticket') });
    expect(() => load(f)).toThrow(/fare.ts has no Standard Schema named Fare$/);
  });

  it('has the last word, either way', () => {
    const validator = getValidator(load(zod()).versions[1].schema);
    const good = { route: 'B', cost_minor: 1, currency: 'USD' };
    expect(
      [
        { ...good, seats: 'any' },
        { ...good, route: 'a' },
      ].map((one) => validator.accepts(one)),
    ).toEqual([true, false]);
    expect(
      validator.issues({ route: 'a', currency: 'USD', seats: 'any', more: 1 }).map(({ message }) => message),
    ).toEqual(['missing required key: cost_minor', 'undeclared key: more', 'route: a closed route']);
  });

  it('keeps from builds the generated payloads that it refuses', async () => {
    const f = zod();
    const guard = "(fare) => { if (fare.route?.includes?.('a')) return { due: { amount: 1, currency: 'USD' } };";
    f.write({ 'till-v2.mjs': f.read('till-v2.mjs').replace('(fare) => {', guard) });
    // Only v1 allows the routes that the build misreads, so only its payloads show the fault.
    const { cells } = await f.answer(1, ['fuzz', '--runs', '200']);
    expect(cells.filter(({ holds }) => !holds).map(({ build, version }) => `${build} on ${version}`)).toEqual([
      'till@v2 on v1',
    ]);
  });

  it('is pinned by what results, while a replay also follows its code', async () => {
    const f = zod();
    await f.answer(0, ['lock']);
    const before = hashMatrix(load(f));
    await f.write({ 'fare.ts': source.replace("'a'", "'b'") }).answer(0, ['lock', '--check'], { env: {} });
    expect(hashMatrix(load(f))).not.toBe(before);
    f.write({ 'fare.ts': source.replace('1e11', '1e12') });
    expect((await f.answer(1, ['lock', '--check'], { env: {} })).changed).toEqual(['fare.ts#Fare']);
  });
});

describe('a schema that is printed', () => {
  // Debian installs Pydantic for its own Python, which need not be the first on the path.
  const python = ['python3', '/usr/bin/python3'].find(
    (name) => spawnSync(name, ['-c', 'import pydantic']).status === 0,
  );

  it.skipIf(lacks(python ?? 'pydantic'))('by Pydantic is checked, pinned and fingerprinted', async () => {
    const source = `from typing import Literal
from pydantic import BaseModel, Field
class Fare(BaseModel):
    route: str
    cost_minor: int = Field(ge=0, le=10**11)
    currency: Literal['USD', 'EUR', 'JPY']
print(Fare.schema_json())
`;
    const f = project({ command: [python, 'fare.py'] }, { 'fare.py': source });
    const before = (await f.answer(0, ['run'])).versions[1].fingerprint;
    await f.answer(0, ['lock']);
    f.write({ 'fare.py': source.replace('10**11', '10**12') });
    expect((await f.answer(1, ['lock', '--check'])).changed).toEqual(['v2#command']);
    expect((await f.answer(0, ['run'])).versions[1].fingerprint).not.toBe(before);
    // A command that fails says nothing of whether its schema has changed.
    f.write({ 'fare.py': 'raise ValueError("no models")' });
    expect((await f.failure(6, ['lock', '--check'])).error).toContain('exited with code 1: ValueError: no models');
  });

  it.each([
    ['console.log("{\\"price\\": 1}")', 'the schema of v2 is not a schema'],
    ['console.log("hello")', 'the output of the command for the schema of v2'],
  ])('by %s is refused', (script, message) => {
    expect(() => load(project({ command: [process.execPath, '-e', script] }))).toThrow(message);
  });

  it('is printed without the key of the model', async () => {
    const script = 'console.log(process.env.FOURCELL_MODEL_KEY ? false : fs.readFileSync("v2.schema.json", "utf8"))';
    const f = project({ command: [process.execPath, '-e', script] });
    await f.answer(0, ['lock'], { env: { FOURCELL_MODEL_KEY: 'made-up' } });
  });
});

it('pins a part, and not the rest of its document', async () => {
  const tools = (outputSchema, other) => ({
    'tools.json': { tools: [{ name: 'fare', inputSchema: other, outputSchema }] },
  });
  const schema = fare()['v2.schema.json'];
  const f = project('tools.json#fare output', tools(schema, {}));
  await f.answer(0, ['lock']);
  await f.write(tools(schema, { required: ['route'] })).answer(0, ['lock', '--check']);
  f.write(tools({ ...schema, required: [] }, {}));
  expect((await f.answer(1, ['lock', '--check'])).changed).toEqual(['tools.json#fare output']);
});
