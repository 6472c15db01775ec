import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../problems/words.js';
import type { Input, Runner } from '../runner.js';
import { mustAsk } from './around.js';
import { writePayload } from './placeholders.js';

export interface StandIn {
  /** The folder to put first on the `PATH`. */
  bin: string;
  serve(script: Runner): Runner;
}

/** Writes a program of that name, which prints the payload and leaves a mark that it ran. */
export function standInFor(name: string, folder: string): StandIn {
  const [bin, output, mark] = [join(folder, 'bin'), join(folder, 'output'), join(folder, 'asked')];
  mkdirSync(bin);
  // `command -p` finds the real cat, even if that is the name stood in for.
  const script = `#!/bin/sh\n: > ${shellWord(mark)}\ncommand -p cat ${shellWord(output)}\n`;
  writeFileSync(join(bin, name), script, { mode: 0o755 });
  if (process.platform === 'win32')
    writeFileSync(join(bin, `${name}.cmd`), `@type nul > "${mark}"\r\n@type "${output}"\r\n`);
  const offer = (input: Input): void => {
    rmSync(mark, { force: true });
    writePayload(output, input);
  };
  return { bin, serve: (inner) => mustAsk(inner, offer, () => existsSync(mark), `ran ${name}`) };
}
