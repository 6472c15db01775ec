// @module-tag slow

import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { hashCodeState, warnOfOpenSchemas } from '../../src/commands/spike/spike.js';
import { loadProject } from '../../src/project/load.js';
import { closed, fare, upgradeBy } from '../support/projects.js';
import { inside } from '../verify/support.js';

const broken = (change = () => {}) =>
  fare((parts) => {
    parts.files['up.mjs'] = upgradeBy('Math.round(cost * 10)');
    for (const version of ['v1', 'v2']) Object.assign(parts.files[`${version}.schema.json`], closed);
    change(parts);
  });
const mended = { 'up.mjs': fare()['up.mjs'] };

/** Runs a spike, and makes the next edit each time that it reports a run which does not hold. */
async function spikeWith(f, edits, ...args) {
  const onStderr = () => edits.shift()?.();
  const { code, stdout, stderr } = await f.exec(['spike', '--minutes', '1.5', '--json', '-v', ...args], { onStderr });
  expect(stdout, stderr).not.toBe('');
  const { verdict, reason, changed } = JSON.parse(stdout);
  return [code, verdict, reason, changed];
}

it('has nothing to prove if the matrix holds, however short the time box', async () => {
  const { error } = await inside(fare()).failure(2, ['spike', '--minutes', '0.0001']);
  expect(error).toBe('the matrix already holds, so there is nothing to prove');
});

it.each([[], ['--minutes', '0'], ['--minutes', '-1'], ['--minutes', 'ten']].map((args) => [args]))(
  'refuses %j',
  async (args) => {
    expect((await inside(broken()).failure(2, ['spike', ...args])).hint).toBe(
      'Give a number above 0, as in --minutes 45.',
    );
  },
);

it('ships once the code is mended, and outlasts a half-saved file', async () => {
  const f = inside(broken());
  const edits = [() => f.write({ 'up.mjs': 'export default (' }), () => f.write(mended)];
  expect(await spikeWith(f, edits, '--hypothesis', 'it is the factor', '--out', 'out')).toEqual([
    0,
    'ship',
    'holds',
    [],
  ]);
  expect([f.read('out/spike-verdict.txt'), f.has('fourcell.lock')]).toEqual([
    'ship\nHypothesis: it is the factor\nReason: the matrix holds, and no pinned file changed\n',
    false,
  ]);
});

it('sees a change to a module that the adapter imports', async () => {
  const up = `import factor from './lib/factor.mjs';\n${upgradeBy('Math.round(cost * factor)')}`;
  const f = inside({ ...broken(), 'up.mjs': up, 'lib/factor.mjs': 'export default 10;' });
  const edits = [() => f.write({ 'lib/factor.mjs': 'export default 100;' })];
  expect(await spikeWith(f, edits)).toEqual([0, 'ship', 'holds', []]);
});

it('watches the folders that imports lead to, and no installed package', () => {
  const files = Object.entries(fare()).map(([name, content]) => [`app/${name}`, content]);
  const f = inside({ ...Object.fromEntries(files), 'shared/a.mjs': '', 'top.mjs': '' });
  f.write({ 'app/up.mjs': `import '../shared/a.mjs';\nimport '../top.mjs';\n${f.read('app/up.mjs')}` });
  const project = loadProject('app/matrix.yaml');
  const isSeen = (file) => hashCodeState(project) !== (f.write({ [file]: 'edited' }) && hashCodeState(project));
  const [seen, unseen] = [
    ['app/deep/.env', 'shared/deep/b.py', 'top.mjs'],
    ['other/c.mjs', 'app/node_modules/d/e.js'],
  ];
  expect([...seen, ...unseen].filter(isSeen)).toEqual(seen);
});

it('starts red on a producer that fails, and ships once it prints', async () => {
  const producers = { api: { command: [process.execPath, 'print.mjs'], emits: 'v1' } };
  const f = inside({
    ...broken(({ matrix }) => Object.assign(matrix, { producers })),
    ...mended,
    'print.mjs': 'process.exit(1);',
  });
  const printing = `console.log(${JSON.stringify(f.read('old.json'))});`;
  expect(await spikeWith(f, [() => f.write({ 'print.mjs': printing })])).toEqual([0, 'ship', 'holds', []]);
});

it('kills at the deadline, with what was still wrong', async () => {
  const f = inside(broken());
  const answer = await f.answer(1, ['spike', '--minutes', '0.001', '--out', 'out', '--dry-run']);
  expect([answer.verdict, answer.reason, f.has('out')]).toEqual(['kill', 'deadline', false]);
  expect(answer.findings).toEqual((await f.answer(1, ['run'])).findings);
});

it.each([
  ['v2.schema.json', (f) => f.write({ 'v2.schema.json': {} })],
  ['matrix.yaml', (f) => f.write({ 'matrix.yaml': 'broken: [' })],
  ['old.json', (f) => rmSync(f.path('old.json'))],
  ['b.txt', (f) => f.write({ 'b.txt': '' })],
])('kills when %s changes, though the code is mended with it', async (name, edit) => {
  const f = inside({ ...broken(({ matrix }) => (matrix.pin = '*.txt')), 'a.txt': '' });
  expect(await spikeWith(f, [() => edit(f.write(mended))])).toEqual([1, 'kill', 'pin-changed', [name]]);
});

it('warns of each schema that admits invented keys, and of no other', async () => {
  const f = inside(broken());
  expect(warnOfOpenSchemas(loadProject('matrix.yaml'))).toEqual([]);
  f.write({ 'v1.schema.json': fare()['v1.schema.json'] });
  const { stderr } = await f.exec(['spike', '--minutes', '0.001']);
  expect(stderr.split('\n').filter((line) => line.startsWith('warning'))).toEqual([
    'warning: the schema of v1 admits invented keys in the root: set additionalProperties to false',
  ]);
});
