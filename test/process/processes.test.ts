import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { folder } from '../support/folder.js';
import { runIn, single } from '../support/run.js';

const PATIENTLY = { timeout: 30_000, interval: 50 };

/** A build that starts a long sleep, makes a temporary file and prints both process ids. A call then does `next`. */
const spawning = (next, keys = {}) =>
  folder(
    single(
      { app: { expect: 6, v1: { module: 'app.mjs', timeoutMs: 60_000, ...keys } } },
      {
        'app.mjs': `import { spawn } from 'node:child_process';
          import { writeFileSync, writeSync } from 'node:fs';
          const { pid } = spawn('sleep', ['100'], { stdio: 'ignore' });
          if (process.env.FOURCELL_SANDBOX_KIND) writeFileSync(process.env.TMPDIR + '/litter', '');
          writeSync(2, 'started ' + pid + ' ' + process.pid + '\\n');
          export default ({ n }) => {
            if (n !== 6) return n.valueOf();
            writeSync(2, 'called\\n');
            ${next}
          };`,
      },
    ),
  );

/**
 * The processes that printed their ids, and those of the sandbox, whose arguments name the temporary folder. One that has
 * died but that nobody has collected counts as gone.
 */
function listLeftovers(output, temporaryFolder) {
  const pids = [...output.matchAll(/started (\d+) (\d+)/g)].flatMap(([, ...ids]) => ids);
  expect(pids).not.toEqual([]);
  const rows = spawnSync('ps', ['-A', '-ww', '-o', 'pid=,stat=,args='], { encoding: 'utf8' }).stdout.split('\n');
  return rows.filter((row) => {
    const [pid, state] = row.trim().split(/\s+/);
    return (pids.includes(pid) || (temporaryFolder && row.includes(temporaryFolder))) && !state.startsWith('Z');
  });
}

const ENDINGS = {
  'a pass': { next: 'return 6;', code: 0 },
  'a hang': { next: 'for (;;);', keys: { timeoutMs: 300 }, code: 1 },
  'a crash': { next: `process.kill(process.pid, 'SIGKILL');`, code: 1 },
  'Ctrl-C': { next: 'for (;;);', code: 'SIGINT' },
  'a kill': { next: 'for (;;);', code: 'SIGKILL' },
};

describe.skipIf(process.platform === 'win32')('no process and no temporary file outlives the run', () => {
  describe.each([
    ['in the shared sandbox', {}],
    ['in a sandbox of its own', { sandbox: { write: ['logs'] } }],
    ['in a process of its own', { env: { SHOP: 'north' } }],
    ['outside the sandbox', { sandbox: false }],
  ])('of a build %s', (_, place) => {
    it.each(Object.keys(ENDINGS))('after %s', { tags: 'slow' }, async (ending) => {
      const { next, keys, code } = ENDINGS[ending];
      const temporary = folder();
      const running = spawning(next, { ...place, ...keys }).exec(['run', '--verbose'], {
        env: { TMPDIR: temporary.dir },
      });
      const { child } = running;
      if (typeof code === 'string') child.stderr.on('data', (text) => text.includes('called') && child.kill(code));
      const result = await running;
      expect(result.code, result.stderr).toBe(code);
      await vi.waitFor(() => expect(listLeftovers(result.stderr, temporary.dir)).toEqual([]), PATIENTLY);
      await vi.waitFor(() => expect(readdirSync(temporary.dir)).toEqual([]), PATIENTLY);
    });
  });

  it('when its signal fires', async () => {
    const controller = new AbortController();
    let output = '';
    const onOutput = (line) => {
      output += `${line}\n`;
      if (line === 'called') controller.abort();
    };
    const running = runIn(spawning('for (;;);'), { signal: controller.signal, onOutput });
    await expect(running).rejects.toThrow('the run was stopped');
    await vi.waitFor(() => expect(listLeftovers(output)).toEqual([]), PATIENTLY);
  });
});
