import { spawnSync } from 'node:child_process';
import { describe, expect, it, vi } from 'vitest';
import { folder } from '../support/folder.js';
import { runIn, single } from '../support/run.js';

const PATIENTLY = { timeout: 30_000, interval: 20 };

/** A build that starts a long sleep, notes both process ids, and then does `next`. */
const spawning = (next) =>
  folder(
    single(
      { app: { expect: 6, v1: { module: 'app.mjs', timeoutMs: 60_000 } } },
      {
        'app.mjs': `import { spawn } from 'node:child_process';
          import { renameSync, writeFileSync } from 'node:fs';
          const { pid } = spawn('sleep', ['100'], { stdio: 'ignore' });
          export default () => {
            writeFileSync('draft', pid + ' ' + process.pid);
            renameSync('draft', 'pids');
            ${next}
          };`,
      },
    ),
  );

/** A process that has died but that nobody has collected counts as gone. */
function isRunning(pid) {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  return !spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout?.trim().startsWith('Z');
}

const expectGone = (place) =>
  vi.waitFor(() => expect(place.read('pids').split(' ').filter(isRunning)).toEqual([]), PATIENTLY);

describe.skipIf(process.platform === 'win32')('no process outlives the run', () => {
  it('when it ends', async () => {
    const place = spawning('return 6;');
    expect((await runIn(place)).ok).toBe(true);
    await expectGone(place);
  });

  it('when its signal fires', async () => {
    const [place, controller] = [spawning('for (;;);'), new AbortController()];
    const running = runIn(place, { signal: controller.signal });
    await vi.waitFor(() => place.read('pids'), PATIENTLY);
    controller.abort();
    await expect(running).rejects.toThrow('the run was stopped');
    await expectGone(place);
  });

  it.each(['SIGINT', 'SIGKILL'])('after %s', async (signal) => {
    const place = spawning('for (;;);');
    const running = place.exec(['run']);
    const { child } = running;
    await vi.waitFor(() => place.read('pids'), PATIENTLY);
    child.kill(signal);
    expect(await running).toEqual({ code: signal, stdout: '', stderr: '' });
    await expectGone(place);
  });
});
