import { PassThrough, Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { folder, jsonLines } from '../support/folder.js';
import { fare, moduleOf, READ_DOLLARS } from '../support/projects.js';
import { stopped } from '../support/run.js';
import { codes, located, oldFare, replay, replayIn, some, traced, truncating } from './support.js';

const TEXT = jsonLines([oldFare(1), oldFare(0.29)]);
const places = ({ findings }) =>
  findings.flatMap(({ locations }) => locations.map(({ file, line }) => `${file}:${line}`));

test('globs are read in order, and a file that two of them match is read once', async () => {
  const files = {
    ...traced([], { files: ['logs/*.gz', 'logs/**/*'] }, truncating),
    'logs/b.gz': gzipSync(TEXT),
    'logs/x/a': TEXT,
  };
  const answer = await replay(files);
  expect([answer.records.total, places(answer)]).toEqual([4, ['logs/b.gz:2', 'logs/x/a:2']]);
});

test("files on the command line replace the source's own, and - is stdin", async () => {
  const place = folder({ ...traced(['torn'], {}, truncating), 'day [1].jsonl': TEXT });
  const answer = await place.answer(1, ['replay', 'day [1].jsonl', '-'], { input: gzipSync(TEXT) });
  expect([some(answer.records), places(answer)]).toEqual([{ total: 4, replayed: 4 }, ['day [1].jsonl:2', '(stdin):2']]);
});

test('with no source declared, each line of a named file is a payload', async () => {
  const place = folder({ ...fare(), 'bare.jsonl': jsonLines([oldFare(1).body]) });
  expect((await replayIn(place, { files: [place.path('bare.jsonl')] })).ok).toBe(true);
  expect(await stopped(replayIn(place))).toMatchObject({ exit: 2, message: expect.stringContaining('no traces') });
});

test('a command is a source, and a format needs no paths', async () => {
  const call = (id, name) => ({
    role: 'assistant',
    tool_calls: [{ id, type: 'function', function: { name, arguments: '{}' } }],
  });
  const result = (id, content) => ({ role: 'tool', tool_call_id: id, content });
  const messages = [
    call('1', 'weather'),
    result('1', 'rain'),
    call('1', 'fare'),
    result('1', JSON.stringify(oldFare(0.29).body)),
  ];
  const command = [process.execPath, '-e', `process.stdout.write(require('fs').readFileSync('log.jsonl'))`];
  const files = traced(messages, {}, truncating);
  files['matrix.yaml'].traces = { agent: { command, format: 'openai', tool: 'fare' } };
  const answer = await replay(files);
  expect([answer.records.total, places(answer)]).toEqual([1, ['(agent):4']]);
});

test('an empty source beside a full one is an open risk, and alone is no pass', async () => {
  const files = { ...traced([oldFare(1)]), 'none.jsonl': '\n' };
  files['matrix.yaml'].traces.none = { files: 'none.jsonl' };
  expect(codes((await replay(files)).risks)).toEqual(['empty-source', 'untested']);
  expect(located(await replay(files, { source: 'none' }))).toEqual(['nothing-replayed']);
});

test.each([
  [{ source: 'lgo' }, 2, 'no trace source'],
  [{ files: ['-'] }, 2, 'several sources'],
  [{ source: 'log', files: ['-'], stdin: Readable.from([]), shard: '1/2' }, 2, 'stdin cannot be divided'],
  [{ shard: '0/2' }, 2, '--shard'],
  [{ shard: '3/2' }, 2, '--shard'],
  [{ jobs: 0 }, 2, '--jobs'],
  [{ source: 'gone' }, 4, 'no file matches'],
])('options that cannot be met are an error: %#', async (options, exit, words) => {
  const files = traced([oldFare(1)]);
  files['matrix.yaml'].traces.gone = { files: ['log.jsonl', 'gone/*.jsonl'] };
  expect(await stopped(replay(files, options))).toMatchObject({ exit, message: expect.stringContaining(words) });
});

const FLOOD = jsonLines([{ v: 'v1', client: 'till', body: { route: 'B', cost: 1 }, pad: 'x'.repeat(1000) }]).repeat(
  1100,
);
const diesOnB = ({ files }) =>
  (files['till-v1.mjs'] = moduleOf(
    `(fare) => (fare.route === 'B' ? process.kill(process.pid, 'SIGKILL') : (${READ_DOLLARS})(fare))`,
  ));

test('an early stop does not wait for a stalled stdin', { tags: 'slow' }, async () => {
  const running = folder(traced([], {}, diesOnB)).exec(['replay', '-'], { input: null });
  running.child.stdin.write(FLOOD);
  expect(await running).toMatchObject({ code: 1, stdout: expect.stringContaining('ended early') });
});

test('an early stop does not wait for a stalled command, and ends it', { tags: 'slow' }, async () => {
  const script = `require('fs').writeFileSync('pid', String(process.pid));
    process.stdout.write(require('fs').readFileSync('log.jsonl')); setInterval(() => {}, 1000);`;
  const place = folder(traced(FLOOD, { files: undefined, command: [process.execPath, '-e', script] }, diesOnB));
  expect((await replayIn(place)).findings[0].code).toBe('stopped');
  await vi.waitFor(() => expect(() => process.kill(Number(place.read('pid')), 0)).toThrow('ESRCH'), 30_000);
});

test('an error does not wait for a stalled stream', async () => {
  const stdin = new PassThrough();
  stdin.write(FLOOD);
  const files = traced([], { consumerPath: 'client' }, ({ builds }) => (builds.v1.labels = builds.v2.labels = ['ti*']));
  expect((await stopped(replay(files, { files: ['-'], stdin }))).message).toContain('matches till@v1 and till@v2');
});

test('progress ends at all the records and all the bytes', async () => {
  const seen = [];
  await replay(traced(FLOOD), { onProgress: (progress) => seen.push(progress) });
  expect([seen.length, seen.at(-1)]).toEqual([2, { records: 1100, bytes: FLOOD.length, totalBytes: FLOOD.length }]);
});
