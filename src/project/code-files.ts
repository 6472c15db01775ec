// Finds the local files that some code consists of, by following its imports. The scan reads text and runs nothing, so
// it may also match in a comment or a string. At worst that adds a file too many.

import { realpathSync, statSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { delimiter, dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readBytes } from '../base/files/read.js';
import { createJitiForFile } from '../base/process/user-modules.js';
import type { Code } from './project.js';

const MAX_FILE_BYTES = 2 ** 27;

const JS_FILE = /\.[cm]?[jt]sx?$/;
const JS_IMPORT = /\b(?:from|import|require)\s*\(?\s*(['"`])([^'"`\n]+)\1/g;
const JS_EXTENSIONS = ['', '.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.json'];

const PYTHON_FROM_IMPORT = /\bfrom[ \t]+(\.*)([\w.]*)[ \t]*\bimport\b[ \t]*(\([^)]*\)|(?:\\\r?\n|[^\n;#])*)/g;
const PYTHON_IMPORT = /(?:(?:^|[;:])[ \t]*import[ \t]+|\b(?:import_module|__import__)\(\s*['"])([\w., \t]+)/gm;
const PYTHON_PATH_CHANGE = /\bsys\.path\b.*/g;

const OTHER_SCRIPT = /\.(?:sh|bash|rb|php|pl)$/;
const SCRIPT_NAME = /[\w.][\w./-]*\.(?:[cm]?[jt]s|py|sh|bash|rb|php|pl|jq)\b/g;
const RUBY_IMPORT = /\brequire_relative\W+?['"]([\w./-]+)/g;

function isReadableFile(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size < MAX_FILE_BYTES;
  } catch {
    // Most of a command's arguments are not paths at all.
    return false;
  }
}

/** Resolves a tsconfig alias, a `#name` of package.json or a workspace package. An installed package gives nothing. */
function resolveLocalAliases(importer: string, specifiers: string[]): string[] {
  return specifiers.flatMap((specifier) => {
    try {
      const path = realpathSync(fileURLToPath(createJitiForFile(importer, true).esmResolve(specifier)));
      return path.split(sep).includes('node_modules') ? [] : [path];
    } catch {
      // If the import is real and cannot be resolved, loading the build reports it.
      return [];
    }
  });
}

function listJsImports(file: string, text: string): string[] {
  const specifiers = [...text.matchAll(JS_IMPORT)].map((match) => match[2] as string);
  const isRelative = (specifier: string): boolean => /^\.\.?(?:\/|$)/.test(specifier);
  const relativePaths = specifiers.filter(isRelative).flatMap((specifier) => {
    const path = resolve(dirname(file), specifier);
    // TypeScript imports `a.ts` as `a.js`.
    const stems = [path.replace(/\.[cm]?jsx?$/, ''), resolve(path, 'index')];
    return stems.flatMap((stem) => JS_EXTENSIONS.map((extension) => stem + extension));
  });
  const others = specifiers.filter((name) => !isRelative(name) && !isBuiltin(name) && name !== 'fourcell');
  return [...relativePaths, ...resolveLocalAliases(file, [...new Set(others)])];
}

/** The files that importing `a.b` from a folder may run: `a.py`, `a/__init__.py`, `a/b.py` and `a/b/__init__.py`. */
function listPythonModuleFiles(folder: string, module: string): string[] {
  const parts = module.split('.').filter(Boolean);
  return parts.flatMap((_, index) => {
    const stem = join(folder, ...parts.slice(0, index + 1));
    return [`${stem}.py`, join(stem, '__init__.py')];
  });
}

/** The folder of a Python file and of each package around it, and last the folder that holds the outermost package. */
function listPackageFolders(file: string): string[] {
  let folder = dirname(file);
  const folders = [folder];
  while (isReadableFile(join(folder, '__init__.py')) && dirname(folder) !== folder) {
    folder = dirname(folder);
    folders.push(folder);
  }
  return folders;
}

/** Guesses the folders that lines such as `sys.path.insert(0, Path(__file__).parent / "lib")` add. */
function listSysPathFolders(file: string, text: string, projectDir: string): string[] {
  const bases = [projectDir, dirname(file), dirname(dirname(file))];
  return [...text.matchAll(PYTHON_PATH_CHANGE)].flatMap(([line]) => {
    const quoted = [...line.matchAll(/['"]([^'"]*)['"]/g)].map((match) => match[1] as string);
    return bases.map((base) => resolve(base, ...quoted));
  });
}

/** `a, b as c` gives `a` and `b`. */
function splitImportedNames(names: string): string[] {
  return names.replace(/#.*|\bas\s+\w+/g, '').match(/[\w.]+/g) ?? [];
}

function listPythonImports(file: string, text: string, searchPath: Set<string>, projectDir: string): string[] {
  const packageFolders = listPackageFolders(file);
  for (const folder of [...packageFolders, ...listSysPathFolders(file, text, projectDir)]) searchPath.add(folder);
  const files = packageFolders.map((folder) => join(folder, '__init__.py'));
  const addModule = (folders: Iterable<string>, module: string): void => {
    for (const folder of folders) files.push(...listPythonModuleFiles(folder, module));
  };
  for (const [, names = ''] of text.matchAll(PYTHON_IMPORT)) {
    for (const module of splitImportedNames(names)) addModule(searchPath, module);
  }
  for (const [, dots = '', module = '', names = ''] of text.matchAll(PYTHON_FROM_IMPORT)) {
    // One dot is the file's own folder, and each further dot goes up one.
    const folders = dots === '' ? searchPath : [resolve(file, '../'.repeat(dots.length))];
    addModule(folders, module);
    for (const name of splitImportedNames(names)) addModule(folders, `${module}.${name}`);
  }
  return files;
}

/** For shell, Ruby, PHP and Perl: every script that the text names, looked for beside the file and in the project. */
function listNamedScripts(file: string, text: string, projectDir: string): string[] {
  const rubyFiles = [...text.matchAll(RUBY_IMPORT)].map((match) => `${match[1]}.rb`);
  const names = [...(text.replace(/\$\{?\w+\}?/g, ' ').match(SCRIPT_NAME) ?? []), ...rubyFiles];
  return names.flatMap((name) => [resolve(dirname(file), name), resolve(projectDir, name)]);
}

/** The folders that the `env` of some code adds to Python's search path. */
export function listPythonPath(code: Code): string[] {
  return code.kind === 'delivered' ? (code.env.PYTHONPATH?.split(delimiter) ?? []) : [];
}

/**
 * Yields each of `words` that names a file, and then every local file that those import, each with its bytes. `words`
 * may be a whole command line, such as `python3 -m app.worker`.
 */
export function* readCodeFiles(
  dir: string,
  words: readonly string[],
  pythonPath: readonly string[] = [],
): Generator<[path: string, bytes: Buffer]> {
  const searchPath = new Set([...pythonPath, '.', 'src'].map((folder) => resolve(dir, folder)));
  const paths = new Set(words.map((word) => resolve(dir, word)));
  const addAll = (more: string[]): void => {
    for (const path of more) paths.add(path);
  };
  for (const [index, word] of words.entries()) {
    const flag = words[index - 1] ?? '';
    const inlineFile = join(dir, 'inline');
    if (flag === '-m') addAll([...searchPath].flatMap((folder) => listPythonModuleFiles(folder, `${word}.__main__`)));
    if (flag === '-c') addAll(listPythonImports(inlineFile, word, searchPath, dir));
    if (flag === '-c') addAll(listNamedScripts(inlineFile, word, dir));
    if (['-e', '--eval', '-p'].includes(flag)) addAll(listJsImports(inlineFile, word));
  }
  // A Set's iterator also visits what is added on the way.
  for (const path of paths) {
    if (!isReadableFile(path)) continue;
    const bytes = readBytes(path);
    yield [path, bytes];
    const shebang = /^#!.*/.exec(bytes.toString('latin1', 0, 200))?.[0] ?? '';
    if (JS_FILE.test(path) || /\bnode\b/.test(shebang)) addAll(listJsImports(path, bytes.toString()));
    else if (path.endsWith('.py') || shebang.includes('python'))
      addAll(listPythonImports(path, bytes.toString(), searchPath, dir));
    else if (OTHER_SCRIPT.test(path) || shebang !== '') addAll(listNamedScripts(path, bytes.toString(), dir));
  }
}
