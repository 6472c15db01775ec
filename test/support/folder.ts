import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { expectValidAnswer } from './answer.js';
import { fourcell } from './cli.js';

export { CLI, fourcell, ROOT } from './cli.js';

/** A scratch folder that lasts as long as the test. Text and buffers are written as they are, anything else as JSON. */
export function folder(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'fourcell-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const self = {
    dir,
    path: (name) => join(dir, name),
    has: (name) => existsSync(join(dir, name)),
    read: (name) => readFileSync(join(dir, name), 'utf8'),
    write(more) {
      for (const [name, content] of Object.entries(more)) {
        mkdirSync(dirname(join(dir, name)), { recursive: true });
        const raw = typeof content === 'string' || Buffer.isBuffer(content);
        writeFileSync(join(dir, name), raw ? content : `${JSON.stringify(content, null, 2)}\n`);
      }
      return self;
    },
    git: (...args) =>
      execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
        cwd: dir,
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    commit(tag) {
      if (!self.has('.git')) self.git('init', '-q');
      self.git('add', '-A');
      self.git('commit', '-qm', tag);
      self.git('tag', tag);
      return self;
    },
    exec: (args, options) => fourcell(dir, args, options),
    /** The JSON answer of a command that must exit with `code`. It is checked against the shipped schema. */
    async answer(code, args, options) {
      const result = await self.exec(['--json', ...args], options);
      expect(result.code, result.stderr || result.stdout.slice(0, 2000)).toBe(code);
      return expectValidAnswer(JSON.parse(result.stdout));
    },
    /** The error of a command that cannot do its job. */
    async failure(code, args, options) {
      const result = await self.exec(['--json', ...args], options);
      expect([result.code, result.stdout.slice(0, 500)], result.stderr).toEqual([code, '']);
      return JSON.parse(result.stderr);
    },
  };
  return self.write(files);
}

/** Whether tests that need a program should be skipped. In CI they never are. */
export function lacks(program) {
  return !process.env.CI && spawnSync(program, ['--version']).error !== undefined;
}

export const jsonLines = (records) => records.map((r) => `${typeof r === 'string' ? r : JSON.stringify(r)}\n`).join('');
