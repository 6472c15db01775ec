// Reads the keys of a matrix file that say which code to run, such as `module` and `command`.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { displayPath, isFile, withFileErrors } from '../base/files/read.js';
import { formatList } from '../base/problems/words.js';
import { createJitiForFile } from '../base/process/user-modules.js';
import type { Written } from './matrix-file.js';
import type { Code, Entry } from './project.js';
import type { RawAdapter, RawBuild } from './raw.js';

export const DEFAULT_TIMEOUT_MS = 10_000;
export const DEFAULT_INTERPRETER: string[] = ['python3'];

const CODE_KEYS = ['module', 'command', 'builtin', 'render'] as const;
type CodeKey = (typeof CODE_KEYS)[number];

/** The entry file of an installed package, if `name` is no file and could be a package's name. */
export function findPackageFile(dir: string, name: string): string | undefined {
  if (!/^(@[\w.-]+\/)?\w[\w./-]*$/.test(name) || isFile(resolve(dir, name))) return undefined;
  const url = createJitiForFile(resolve(dir, 'package.json'), true).esmResolve(name, { try: true });
  return url?.startsWith('file:') ? displayPath(fileURLToPath(url), dir) : undefined;
}

/** Reads `file#export`. `mustExist` is false for a file that may come from git. */
export function readEntry(written: Written<string>, mustExist: boolean): Entry {
  const [, typedName = written.value, member] = /^(.+)#([^#/]+)$/s.exec(written.value) ?? [];
  const file = findPackageFile(written.file.dir, typedName) ?? typedName;
  const path = resolve(written.file.dir, file);
  if (file.endsWith('.py') && !member)
    written.report(`${file} needs the name of a function`, `Write it as ${file}#name, or run the file as a command.`);
  if (mustExist) written.attempt(() => withFileErrors(path, () => statSync(path)));
  return { file, member: member?.split('.') ?? [] };
}

/** How a build, an adapter or a producer is run: in exactly one of `ways`. The caller deals with `builtin`. */
export function readCode(
  written: Written<RawBuild & Pick<RawAdapter, 'builtin'>>,
  allowedKeys: CodeKey[],
  interpreter: string[] = DEFAULT_INTERPRETER,
): Code {
  const { input, command = [], stream, ref } = written.value;
  const chosen = CODE_KEYS.filter((key) => written.value[key]);
  if (chosen.length !== 1 || !allowedKeys.includes(chosen[0] as CodeKey)) {
    const isAboutModel = chosen.includes('render') || allowedKeys.includes('render');
    const hint = isAboutModel ? 'A build has render if, and only if, its consumer has model.' : 'Keep one of them.';
    const wanted = allowedKeys.length > 1 ? `exactly one of ${formatList(allowedKeys)}` : allowedKeys[0];
    written.reportKey(`${written.key} needs ${wanted}`, chosen.length === 0 ? 'Say what code to run.' : hint);
  }
  written.checkOnlyWith('input', 'module');
  written.checkOnlyWith('stream', 'command');
  written.checkOnlyWith('decide', 'render');
  const mustExist = ref === undefined;
  const module = written.find('module');
  if (module && /\.py(#|$)/.test(module.value)) {
    const hint = 'Use args: ["{file}"] to get the text.';
    if (input === 'text') written.at('input').reportKey('input does not go with a Python module', hint);
    return { kind: 'python', entry: readEntry(module, mustExist), interpreter };
  }
  if (module) return { kind: 'module', entry: readEntry(module, mustExist), asText: input === 'text' };
  const render = written.find('render');
  const decide = written.find('decide');
  if (render)
    return { kind: 'model', render: readEntry(render, mustExist), decide: decide && readEntry(decide, mustExist) };
  if (command[0] === '') written.at('command').report('the program has no name', 'Name it first in the list.');
  return { kind: stream ? 'stream' : 'command', argv: command };
}
