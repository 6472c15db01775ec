import { once } from 'node:events';
import { createServer } from 'node:net';
import { Readable } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { cutInput } from '../../src/traces/cut.js';
import { folder } from '../support/folder.js';
import { outline, readInput } from './read.js';

const node = (script, cwd = process.cwd()) => ({ name: 'log', command: [process.execPath, '-e', script], cwd });

it("reads a command's output, in its folder", async () => {
  const { dir } = folder({ rows: '{"a":1}\n{"a":2}\n' });
  const read = await readInput(node(`process.stdout.write(fs.readFileSync('rows'))`, dir));
  expect(outline(read)).toEqual(['1: {"a":1}', '2: {"a":2}']);
});

it('fails with the end of stderr', async () => {
  const script = `console.log('{}'); console.error('x'.repeat(9000), 'no such topic'); process.exitCode = 3`;
  await expect(readInput(node(script))).rejects.toMatchObject({
    code: 'upstream',
    message: expect.stringMatching(/^log: .* exited with code 3: x{1,2000} no such topic$/),
  });
});

it.skipIf(process.platform === 'win32')('fails when the command is killed, however whole its output', async () => {
  await expect(readInput(node(`fs.writeSync(1, '{}\\n'); process.kill(process.pid, 'SIGKILL')`))).rejects.toMatchObject(
    {
      code: 'upstream',
      message: expect.stringMatching(/^log: .* was killed by SIGKILL$/),
      hint: expect.stringContaining('cut off'),
    },
  );
});

it('says when the program is not installed', async () => {
  await expect(readInput({ command: ['fourcell-absent-program'], cwd: process.cwd() })).rejects.toMatchObject({
    code: 'cannot-start',
    message: 'log: fourcell-absent-program is not installed',
  });
});

it.skipIf(process.platform === 'win32')('kills the command and its children when reading stops', async () => {
  const socket = folder().path('s');
  const server = createServer().listen(socket);
  onTestFinished(() => void server.close());
  const grandchildGone = once(server, 'connection').then(([connection]) => once(connection.resume(), 'close'));
  const printer = `net.connect(${JSON.stringify(socket)}, () => process.stdout.on('error', () => {}).write('{"a":1}\\n'.repeat(1e6)))`;
  const script = `console.log(process.pid); child_process.spawn(process.execPath, ['-e', ${JSON.stringify(printer)}], { stdio: 'inherit' })`;
  let pid = 0;
  for await (const { bytes } of cutInput(node(script), {})) {
    pid = Number.parseInt(bytes.toString(), 10);
    break;
  }
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  await grandchildGone;
});

it('reads an endless stream no further than needed, and closes it', async () => {
  let chunks = 0;
  const stream = new Readable({
    read() {
      chunks++;
      this.push('{"a":1}\n'.repeat(8192));
    },
  });
  for await (const _ of cutInput({ name: 'log', stream }, {})) break;
  expect([chunks < 32, stream.destroyed]).toEqual([true, true]);
});
