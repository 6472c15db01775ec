import { readdirSync } from 'node:fs';
import { Readable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { COMMANDS, COMMON_FLAGS } from '../../src/ui/cli/commands.js';
import { runCli } from '../../src/ui/cli/program.js';
import { folder } from '../support/folder.js';
import { fare, moduleOf, READ_DOLLARS } from '../support/projects.js';

const REPORTS = ['matrix.html', 'matrix.json', 'matrix.junit.xml', 'matrix.md'];

/** The command line in this process. It has no working folder of its own, so paths are given in full. */
async function call(args, env = {}, terminal = {}) {
  const output = { stdout: '', stderr: '' };
  const sink = (name) => ({ write: (text) => (output[name] += text), ...terminal });
  const code = await runCli(args, { stdin: Readable.from([]), stdout: sink('stdout'), stderr: sink('stderr'), env });
  return { code, ...output };
}

const runAt = (place, args, env, terminal) =>
  call(['--config', place.path('matrix.yaml'), 'run', ...args], env, terminal);
const careless = ({ files }) =>
  (files['till-v1.mjs'] = moduleOf(READ_DOLLARS.replace(/must\(.*?\)/, 'fare.cost ?? 0')));
const misspelt = ({ files }) => (files['v1.schema.json'].requird = []);

describe('arguments', () => {
  it.each(COMMANDS.map(({ usage }) => usage.split(' ')[0]))('%s has every common flag in its help', async (name) => {
    const { code, stdout, stderr } = await call([name, '-h']);
    expect([code, stderr, Object.keys(COMMON_FLAGS).filter((flag) => !stdout.includes(flag))]).toEqual([0, '', []]);
  });

  it.each([
    [[], 'no command was given', 'Start with "fourcell init", or see "fourcell --help".'],
    [['rnu'], "unknown command 'rnu'", 'Did you mean run?'],
    [['run', '--dryrun'], "unknown option '--dryrun'", 'Did you mean --dry-run?'],
    [['run', 'other.yaml'], expect.stringContaining('too many arguments'), 'See "fourcell run --help".'],
    [['run', '--config', ''], '--config cannot be empty', 'Give it a value, or leave it out.'],
  ])('%j is a usage error', async (args, error, hint) => {
    const { code, stdout, stderr } = await call(['--json', ...args]);
    expect([code, stdout, JSON.parse(stderr)]).toEqual([2, '', { error, code: 'usage', hint }]);
  });
});

describe('a command that cannot do its job', () => {
  it.each([
    [2, 'usage', ['--as-of', '2030-02-30'], () => {}],
    [2, 'invalid-matrix', [], ({ matrix }) => (matrix.fourcell = 2)],
    [2, 'invalid-schema', [], ({ files }) => (files['v2.schema.json'].type = 'record')],
    [2, 'invalid-file', [], ({ files }) => (files['old.json'] = '')],
    [3, 'cannot-start', [], ({ files }) => (files['up.mjs'] = 'console.log(1); throw 1')],
    [4, 'not-found', [], ({ files }) => delete files['up.mjs']],
  ])('exits %d with one line of %s, and not even a warning beside it', async (exit, code, args, change) => {
    const place = folder(fare((project) => [misspelt, change].map((edit) => edit(project))));
    const result = await runAt(place, ['--json', ...args]);
    expect([result.code, result.stdout, result.stderr.split('\n').length]).toEqual([exit, '', 2]);
    expect(JSON.parse(result.stderr)).toEqual({ error: expect.any(String), code, hint: expect.any(String) });
  });

  it('tells people the same in prose', async () => {
    expect(await folder().exec(['run'])).toEqual({
      code: 4,
      stdout: '',
      stderr: 'error: matrix.yaml does not exist\nRun "fourcell init" to write one, or name it with --config.\n',
    });
  });
});

describe('the streams', () => {
  it('carry a finding on stdout, in 80 columns, with colour only on a terminal', async () => {
    const place = folder(fare(careless));
    const [piped, terminal] = await Promise.all([
      runAt(place, ['-q']),
      runAt(place, [], {}, { isTTY: true, columns: 80 }),
    ]);
    expect([piped.code, piped.stderr, piped.stdout.includes('\u001b'), terminal.stdout.includes('\u001b[')]).toEqual([
      1,
      '',
      false,
      true,
    ]);
    expect(piped.stdout).toContain(
      '- { build: till@v1, version: v1, fixture: [missing, "null"], field: cost, outcome: wrong, cause: "invented: changed", path: due.amount, reason: WHY }',
    );
    expect(piped.stdout).toContain('covers only the consumers and payloads tested');
    expect(piped.stdout.split('\n').filter((line) => line.length > 80 && !line.includes('reason: WHY'))).toEqual([]);
  });

  it("carry warnings on stderr unless quiet, and a build's printing only if verbose", async () => {
    const noisy = ({ files }) => (files['up.mjs'] += `console.log('hello');`);
    const place = folder(fare((project) => [misspelt, noisy].map((edit) => edit(project))));
    const results = await Promise.all([[], ['-q'], ['-v']].map((flags) => runAt(place, ['--json', ...flags])));
    const heard = ({ stderr }) => [/^warning: .*Did you mean required\?$/m.test(stderr), stderr.includes('hello')];
    expect(results.map(heard)).toEqual([
      [true, false],
      [false, false],
      [true, true],
    ]);
    expect(new Set(results.map(({ stdout }) => stdout)).size).toBe(1);
    expect(results[0].stdout).toMatch(/^\{"fourcell":1,"command":"run","ok":true,[^\n]*\}\n$/);
  });
});

describe('a setting', () => {
  it('comes from its flag, then the environment, then the matrix file', async () => {
    const place = folder(fare(({ matrix }) => (matrix.reports = 'filed')));
    const env = { FOURCELL_OUT: place.path('variable') };
    const results = await Promise.all([
      runAt(place, ['--json', '--dry-run', '--out', place.path('flag')], env),
      runAt(place, ['--json', '--dry-run'], env),
      runAt(place, ['--json', '--dry-run'], { FOURCELL_OUT: '' }),
    ]);
    const folders = results.map(({ stdout }) => JSON.parse(stdout).written[0].split('/').at(-2));
    expect([folders, folders.filter(place.has)]).toEqual([['flag', 'variable', 'filed'], []]);
  });

  it('may name the matrix file and the clock', async () => {
    const waivers = [{ build: 'till@v1', fixture: ['missing', 'null'], reason: 'Shipped', until: '2001-01-01' }];
    const place = folder(fare((project) => careless(project) && Object.assign(project.matrix, { waivers })));
    const env = { FOURCELL_CONFIG: place.path('matrix.yaml'), FOURCELL_AS_OF: '2000-01-01' };
    const results = await Promise.all([
      call(['run'], env),
      call(['--as-of', '2001-01-02', 'run'], env),
      call(['run', '--config', place.path('other.yaml')], env),
    ]);
    expect(results.map(({ code }) => code)).toEqual([0, 1, 4]);
  });
});

describe('reports', () => {
  it('are the same bytes from any folder, and replace earlier ones without asking', async () => {
    const places = [
      folder(fare(careless)),
      folder({ ...fare(careless), 'out/matrix.json': { fourcell: 1, command: 'run' } }),
    ];
    const [first, second] = await Promise.all(
      places.map(async (place) => {
        const { stdout } = await place.exec(['run', '--out', 'out']);
        return [stdout, ...readdirSync(place.path('out')).map((name) => [name, place.read(`out/${name}`)])];
      }),
    );
    expect(first).toEqual(second);
    expect(first.slice(1).map(([name]) => name)).toEqual(REPORTS);
  });

  it('replace a file of the project only with --yes, and keep it', async () => {
    const { 'matrix.yaml': matrix, ...files } = fare();
    const place = folder({ ...files, 'matrix.json': matrix });
    const args = ['run', '--config', place.path('matrix.json'), '--out', place.dir];
    expect([(await call(args)).code, place.has('matrix.md')]).toEqual([5, false]);
    expect([(await call([...args, '-y'])).code, JSON.parse(place.read('matrix.json.bak'))]).toEqual([0, matrix]);
  });
});
