import { Readable } from 'node:stream';
import { expect, onTestFinished } from 'vitest';
import { runCli } from '../../src/ui/cli/program.js';
import { expectValidAnswer } from '../support/answer.js';
import { folder } from '../support/folder.js';

/** A scratch folder, made the working folder, whose commands run in this process. */
export function inside(files) {
  const place = folder(files);
  const before = process.cwd();
  process.chdir(place.dir);
  onTestFinished(() => process.chdir(before));
  const exec = async (args, { input = '', env = {}, onStderr = () => {} } = {}) => {
    const output = { stdout: '', stderr: '' };
    const stdout = { write: (text) => (output.stdout += text) };
    const stderr = {
      write(text) {
        output.stderr += text;
        onStderr();
      },
    };
    const code = await runCli(args, { stdin: Readable.from([Buffer.from(input)]), stdout, stderr, env });
    return { code, ...output };
  };
  return Object.assign(place, {
    exec,
    async answer(code, args, options) {
      const result = await exec(['--json', ...args], options);
      expect(result.code, result.stderr || result.stdout.slice(0, 2000)).toBe(code);
      return expectValidAnswer(JSON.parse(result.stdout));
    },
    async failure(code, args, options) {
      const result = await exec(['--json', ...args], options);
      expect([result.code, result.stdout], result.stderr).toEqual([code, '']);
      return JSON.parse(result.stderr);
    },
  });
}

export const said = ({ problems }) => problems.map(({ code, message }) => `${code}: ${message}`);
export const placed = ({ problems }) => problems.map(({ code, source, line }) => `${source}:${line} ${code}`);

export const script = (source) => [process.execPath, '-e', source];
export const printing = (...values) =>
  script(`console.log(${JSON.stringify(values.map((value) => JSON.stringify(value)).join('\n'))})`);

export const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
