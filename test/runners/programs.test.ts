import { describe, expect, it } from 'vitest';
import { lacks } from '../support/folder.js';
import { fare } from '../support/projects.js';
import { checksOf, faults, run, single, stopped } from '../support/run.js';

// A shell starts far faster than Node. In `single`, the payload is {"n":6} with one change.
const shell = (script, more = {}) => ({ command: ['sh', '-c', script], ...more });
const N = `n=\${line#*'"n":'}; n=\${n%%[,\\}]*}`;
/** Prints n, after doing `onNull` if it is null or `onMissing` if it is not there. */
const reading = (onNull, onMissing = 'exit 1', onZero = ':') =>
  `read -r line; ${N}; case $n in null) ${onNull};; '{'*) ${onMissing};; 0) ${onZero};; esac; echo "$n"`;
const six = (v1) => ({ expect: 6, v1 });
const said = (answer, name, fixture) => {
  const [{ outcome, message }] = checksOf(answer, `${name}@v1`, 'v1', fixture);
  return `${outcome}: ${message}`;
};

describe.skipIf(process.platform === 'win32')('a command', () => {
  it('reads stdin and the context in the folder of the matrix file, and prints JSON or text', async () => {
    const consumers = {
      json: six(shell(reading('exit 1'))),
      context: { expect: { rate: 2 }, v1: shell('echo "$FOURCELL_CONTEXT"') },
      text: { expect: 'two\nlines\n', v1: { command: ['cat', 'note.txt'] } },
      noShell: { expect: '$HOME *', v1: { command: ['echo', '$HOME', '*'] } },
      digits: { expect: 9007199254740992, v1: { command: ['echo', '9007199254740993'] } },
    };
    const found = faults(await run(single(consumers, { 'note.txt': 'two\nlines\n\n' })));
    expect(Object.keys(found).filter((name) => found[name].length > 0)).toEqual(['digits']);
  });

  it('refuses by its exit code or in words, and is an error if it hangs or is killed', { tags: 'slow' }, async () => {
    const consumers = {
      silent: six(shell(reading('exit 3'))),
      stderr: six(shell(reading('echo starting >&2; echo n is null >&2; exit 1'))),
      stdout: six(shell(reading('echo n is null; exit 1'))),
      words: six(shell(reading(`echo '{"unresolved":"n is null"}'; exit`))),
      hangs: six(shell(reading('sleep 60'), { timeoutMs: 1000 })),
      killed: six(shell(reading('kill -KILL $$'))),
    };
    const answer = await run(single(consumers));
    expect(Object.keys(consumers).map((name) => said(answer, name, 'null'))).toEqual([
      'rejected: exit code 3',
      'rejected: n is null',
      'rejected: exit code 1: n is null',
      'unresolved: n is null',
      'error: it gave no answer within 1000 ms',
      'error: its process was killed by SIGKILL',
    ]);
    expect(Object.values(faults(answer)).flat()).toEqual(Array(2).fill('v1 on v1: null error (error)'));
  });

  it('tells zero from missing by the lines under its error, but not by a stack trace', async () => {
    const fail = (lines) => `printf 'ValidationError: 1 error\\n${lines}\\n' >&2; exit 1`;
    const answer = await run(
      single({
        detailed: six(shell(reading('exit 1', fail('n\\n  is required'), fail('n\\n  must be positive')))),
        traced: six(shell(reading('exit 1', fail('    at a.js:1'), fail('    at a.js:2')))),
      }),
    );
    expect(said(answer, 'detailed', 'zero')).toBe('rejected: ValidationError: 1 error n must be positive');
    expect(faults(answer)).toEqual({ detailed: [], traced: ['v1 on v1: zero rejected (zero-as-missing)'] });
  });

  it.each([
    [{ command: ['no-such-program'] }, /^app@v1: no-such-program is not installed$/],
    [{ command: ['./note.txt'] }, /^app@v1: \.\/note\.txt cannot be started \(EACCES\)$/],
    [{ command: [process.execPath, 'gone.js'] }, /^app@v1 cannot be started: .*Cannot find module 'gone\.js'/],
    [{ command: [process.execPath, 'note.txt'] }, /^app@v1 cannot be started: SyntaxError/],
    [shell('if then'), /^app@v1 cannot be started: .*syntax error/i],
    [shell('echo no licence >&2; exit 1', { stream: true }), /^app@v1 exits before it reads a payload: no licence$/],
    [
      shell(`while read -r line; do printf '{"reading":6}\\n{"reading":6}\\n'; done`, { stream: true }),
      /^app@v1 gave more answers than it was asked for$/,
    ],
  ])('is a set-up error, not a refusal: %j', async (v1, message) => {
    const error = await stopped(run(single({ app: six(v1) }, { 'note.txt': 'function (' })));
    expect([error.exit, error.message]).toEqual([3, expect.stringMatching(message)]);
  });

  it('that cannot start has not refused, though refusing is all that is asked of it', async () => {
    const files = fare(({ matrix, builds }) => {
      const euro = { payloads: { v2: { route: 'B2', cost_minor: 900, currency: 'EUR' } }, expect: { till: '9 EUR' } };
      matrix.scenarios = { euro, ride: { payloads: { v1: 'old.json' }, refuses: 'till' } };
      builds.v1 = shell('no-such-program', { handles: { v2: 'reject' } });
    });
    expect(await stopped(run(files))).toMatchObject({ exit: 3, message: expect.stringContaining('no-such-program') });
  });

  it('may be a stream, which is started again after it hangs or dies', { tags: 'slow' }, async () => {
    const stream = (onNull, timeoutMs) =>
      six(
        shell(
          `printf '\\357\\273\\277'; while read -r line; do ${N}; case $n in null) ${onNull};; '{'*) echo '{"error":"no n"}';;
            *) echo "{\\"reading\\":$n}"; echo 'a log line';; esac; done`,
          { stream: true, timeoutMs },
        ),
      );
    const consumers = {
      words: stream(`echo '{"unresolved":"n is null"}'`),
      hangs: stream(':', 1000),
      dies: stream('echo out of memory >&2; exit 9'),
    };
    const answer = await run(single(consumers));
    expect([said(answer, 'words', 'missing'), ...Object.keys(consumers).map((n) => said(answer, n, 'null'))]).toEqual([
      'rejected: no n',
      'unresolved: n is null',
      'error: it gave no answer within 1000 ms',
      'error: its process exited with code 9: out of memory',
    ]);
    expect(Object.values(faults(answer)).flat()).toEqual(Array(2).fill('v1 on v1: null error (error)'));
  });
});

it.skipIf(lacks('jq'))('takes a command for an adapter (needs jq)', async () => {
  const upgrading = (filter) =>
    run(fare(({ matrix }) => (matrix.adapters.up = { from: 'v1', to: 'v2', command: ['jq', '-r', filter] })));
  const filter = 'if .cost then {route, cost_minor: (.cost * 100), currency: "USD"} else OTHERWISE end';
  expect(faults(await upgrading(filter.replace('OTHERWISE', 'error("no cost")')))).toEqual({ till: [] });
  expect(faults(await upgrading(filter.replace('OTHERWISE', '"no cost"')))).toEqual({
    till: ['v2 on v1: missing error (error)', 'v2 on v1: null error (error)'],
  });
});
