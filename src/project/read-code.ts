// Reads the keys of a matrix file that say which code to run, such as `module` and `command`, and the `sandbox`
// section.

import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { displayPath, fileError } from '../base/files/read.js';
import type { Location } from '../base/json/path.js';
import { formatList } from '../base/problems/words.js';
import type { SandboxPolicy } from '../base/process/sandbox.js';
import { createJitiForFile } from '../base/process/user-modules.js';
import type { MatrixFile } from './matrix-file.js';
import type { Code, Entry } from './project.js';
import { type RawAdapter, type RawCode, type RawSandbox, toList } from './raw.js';

export const DEFAULT_TIMEOUT_MS = 10_000;
export const DEFAULT_INTERPRETER: string[] = ['python3'];

type Way = 'module' | 'command' | 'builtin' | 'render';

/** The entry file of an installed package, if `name` is no file and could be a package's name. */
export function findPackageFile(dir: string, name: string): string | undefined {
  if (!/^(@[\w.-]+\/)?\w[\w./-]*$/.test(name) || isFile(resolve(dir, name))) return undefined;
  const url = createJitiForFile(resolve(dir, 'package.json'), true).esmResolve(name, { try: true });
  return url?.startsWith('file:') ? displayPath(fileURLToPath(url), dir) : undefined;
}

const isFile = (path: string): boolean => existsSync(path) && !statSync(path).isDirectory();

/** `mustExist` is false for a file that may come from git. */
export function readEntry(file: MatrixFile, at: Location, text: string, mustExist: boolean): Entry {
  const [, written = text, member] = /^(.+)#([^#/]+)$/s.exec(text) ?? [];
  const name = findPackageFile(file.dir, written) ?? written;
  const path = resolve(file.dir, name);
  if (name.endsWith('.py') && !member)
    file.report(at, `${name} needs the name of a function`, `Write it as ${name}#name, or run the file as a command.`);
  file.attempt(at, () => {
    try {
      if (mustExist) statSync(path);
    } catch (thrown) {
      throw fileError(thrown, path);
    }
  });
  return { file: name, member: member?.split('.') ?? [] };
}

/** How a build or an adapter is run: exactly one of `ways`. */
export function readCode(file: MatrixFile, at: Location, raw: RawCode, ways: Way[], mustExist: boolean = true): Code {
  const chosen = (['module', 'command', 'builtin', 'render'] as const).filter((way) => raw[way]);
  if (chosen.length !== 1 || !ways.includes(chosen[0] as Way)) {
    const aboutModel = chosen.includes('render') || ways.includes('render');
    const cure = aboutModel ? 'A build has render if, and only if, its consumer has model.' : 'Keep one of them.';
    const wanted = ways.length > 1 ? `exactly one of ${formatList(ways)}` : ways[0];
    file.report(at, `${at.at(-1)} needs ${wanted}`, chosen.length === 0 ? 'Say what code to run.' : cure, 'key');
  }
  for (const [key, owner] of [
    ['input', 'module'],
    ['stream', 'command'],
    ['decide', 'render'],
  ] as const) {
    if (raw[key] && !raw[owner]) file.report([...at, key], `${key} only goes with ${owner}`, `Remove ${key}.`, 'key');
  }
  const entry = (key: 'module' | 'render' | 'decide'): Entry =>
    readEntry(file, [...at, key], raw[key] ?? '', mustExist);
  if (raw.module && /\.py(#|$)/.test(raw.module)) {
    if (raw.input === 'text')
      file.report(
        [...at, 'input'],
        'input does not go with a Python module',
        'Use args: ["{file}"] to get the text.',
        'key',
      );
    return { kind: 'python', entry: entry('module'), interpreter: DEFAULT_INTERPRETER };
  }
  if (raw.module) return { kind: 'module', entry: entry('module'), asText: raw.input === 'text' };
  if (raw.render) return { kind: 'model', render: entry('render'), decide: raw.decide ? entry('decide') : undefined };
  if (raw.command?.[0] === '') file.report([...at, 'command'], 'the program has no name', 'Name it first in the list.');
  if (raw.command) return { kind: raw.stream ? 'stream' : 'command', argv: raw.command };
  const { from, to, lossy } = raw as RawAdapter;
  return { kind: 'builtin', from, to, lossy };
}

export function readSandbox(raw: RawSandbox | undefined): SandboxPolicy | undefined {
  return typeof raw === 'object' ? { write: toList(raw.write) } : raw === false ? false : undefined;
}
