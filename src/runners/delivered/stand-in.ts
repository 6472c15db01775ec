// Delivers the payload as the output of a program that the build runs, by putting a fake program on its PATH.

import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../problems/words.js';
import type { Input, Runner } from '../runner.js';
import { requireFetch } from './around.js';
import { writePayload } from './placeholders.js';

export interface FakeProgram {
  /** The folder to put first on the `PATH`. */
  bin: string;
  /** Wraps the build's runner, so that the fake program prints each payload in turn. */
  wrap(build: Runner): Runner;
}

/** Writes a program called `name`. It prints the payload, and creates a marker file to show that it ran. */
export function writeFakeProgram(name: string, folder: string): FakeProgram {
  const bin = join(folder, 'bin');
  const output = join(folder, 'output');
  const marker = join(folder, 'asked');
  mkdirSync(bin);
  // `command -p` finds the real cat, even if the fake program is called cat.
  const script = `#!/bin/sh\n: > ${shellWord(marker)}\ncommand -p cat ${shellWord(output)}\n`;
  writeFileSync(join(bin, name), script, { mode: 0o755 });
  if (process.platform === 'win32')
    writeFileSync(join(bin, `${name}.cmd`), `@type nul > "${marker}"\r\n@type "${output}"\r\n`);
  const offer = (input: Input): void => {
    rmSync(marker, { force: true });
    writePayload(output, input);
  };
  return { bin, wrap: (build) => requireFetch(build, offer, () => existsSync(marker), `ran ${name}`) };
}
