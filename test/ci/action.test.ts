import { expect, it } from 'vitest';
import { folder } from '../support/folder.js';
import { ACTION, act, yamlAt } from './runner.js';

/** In place of the package, a program that prints its arguments and exits with the code set for its command. */
function calls(inputs, codes = {}) {
  const cli = `const args = process.argv.slice(2);
    console.log(JSON.stringify(args));
    process.exitCode = ${JSON.stringify(codes)}[args[0]];`;
  const place = folder({ 'node_modules/fourcell/dist/cli.js': cli });
  const { code, stdout, stderr } = act(place, inputs);
  const lines = stdout.split('\n').filter((line) => line.startsWith('['));
  return { code, stderr, calls: lines.map((line) => JSON.parse(line)) };
}

it('ships in the package, and has no expression in its script', () => {
  expect(yamlAt('package.json').files).toContain('action.yml');
  expect(ACTION.runs.steps.map(({ run }) => run.includes('${{'))).toEqual([false]);
});

it('runs every command though one fails, and exits with the highest code', () => {
  expect(calls({}, { lock: 1, run: 2 })).toEqual({
    code: 2,
    stderr: '',
    calls: [['lock', '--check'], ['run'], ['fuzz']],
  });
});

it('gives each input to the commands that take it, as one word of plain text', () => {
  const odd = `-a b"; $(echo c) \`echo d\` *\n'`;
  const inputs = { config: odd, out: odd, since: odd, to: odd, release: odd, replayed: odd };
  const given = (...names) => names.map((name) => `--${name}=${odd}`);
  expect(calls({ ...inputs, commands: 'lock, verify\ngate\n', skip: 'traffic *' }).calls).toEqual([
    ['lock', ...given('config'), '--check', ...given('since')],
    ['verify', ...given('config', 'out')],
    ['gate', ...given('config', 'to', 'release', 'since', 'replayed', 'out'), '--skip=traffic', '--skip=*'],
  ]);
});

it('gives check its inputs, and the producer as words that no shell has read', () => {
  const odd = `-a b"; $(echo c) \`echo d\` *'`;
  const callsOfCheck = (inputs) => calls({ commands: 'check', ...inputs }).calls;
  expect(callsOfCheck({ config: odd, base: odd, order: odd, out: odd })).toEqual([
    ['check', ...['config', 'base', 'order', 'out'].map((name) => `--${name}=${odd}`)],
  ]);
  expect(callsOfCheck({ producer: 'node  * $(id) ;\n', modules: `a b.ts#c\r\n\n${odd}\n` })).toEqual([
    ['check', '--module=a b.ts#c', `--module=${odd}`, '--', 'node', '*', '$(id)', ';'],
  ]);
  expect(callsOfCheck({ producer: `node\n${odd}\n` })).toEqual([['check', '--', 'node', odd]]);
});

it.each([
  [{ order: 'together' }, 'The inputs "base", "order", "producer" and "modules" need check among "commands".'],
  [{ commands: 'check', modules: 'a.ts' }, 'The input "modules" needs "producer", the command that prints the JSON.'],
  [
    { commands: 'check', producer: 'node a.js', config: 'a.yaml' },
    'With "producer", check reads no matrix file. Leave out "config" or "producer".',
  ],
  [
    { commands: 'check', producer: 'node "a b.js"' },
    'No shell reads the input "producer". In place of quotes, put each argument on a line of its own.',
  ],
  [{ commands: ' ' }, 'The input "commands" is empty, so nothing would be tested.'],
  [{ commands: 'run --help' }, 'The input "commands" takes only check, lock, run, fuzz, replay, verify and gate.'],
  [{ to: 'v2' }, 'The inputs "to", "release", "skip" and "replayed" need gate among "commands".'],
  [{ commands: 'run', since: 'main' }, 'The input "since" needs lock or gate among "commands".'],
])('refuses %j', (inputs, message) => {
  expect(calls(inputs)).toEqual({ code: 2, stderr: `::error title=Fourcell::${message}\n`, calls: [] });
});

it('makes ten annotations for all its commands together, none twice, and the gate’s conditions first', () => {
  const cli = `const command = process.argv[2];
    if (command === 'gate') console.error('::error title=Fourcell gate%3A lock::Nothing is pinned');
    for (let i = 0; i < 6; i++) console.error('::error title=' + command + '::' + (i < 2 ? 'both' : command) + i + '%0Amore');
    console.error('progress');`;
  const { stderr } = act(folder({ 'node_modules/fourcell/dist/cli.js': cli }), { commands: 'run gate' });
  expect(
    stderr
      .trimEnd()
      .replaceAll('%0Amore', '')
      .replace(/^::.*::/gm, '')
      .split('\n'),
  ).toEqual([
    ...'progress,progress,Nothing is pinned,both0,both1,run2,run3,run4,run5,gate2,gate3,gate4'.split(','),
    'There are more findings: see the step summary.',
  ]);
});

it('says so if it is used from a checkout that was never built', () => {
  const { code, stderr } = act(folder());
  expect([code, stderr]).toEqual([3, expect.stringContaining('uses: ./node_modules/fourcell')]);
});
