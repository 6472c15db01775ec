// Writes files safely. Each goes to a draft beside it, which is then renamed, so it is written whole or not at all. A
// user's file is replaced only with `--yes` and a backup; an earlier report is told from one by how it begins.

import {
  closeSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { FourcellError } from '../problems/error.js';
import { maskText } from '../problems/secrets.js';
import { formatList } from '../problems/words.js';
import { displayPath, fileError, withFileErrors } from './read.js';

/** Where a file is written before it is moved into place. */
export function makeDraftPath(file: string): string {
  return join(dirname(file), `.${basename(file)}.${process.pid}.tmp`);
}

function writePieces(file: string, pieces: Iterable<string>): void {
  const descriptor = openSync(file, 'w');
  try {
    for (const piece of pieces) writeFileSync(descriptor, piece);
  } finally {
    closeSync(descriptor);
  }
}

/** Writes files, given by path, making their folders if need be. None is replaced until every one has been written. */
export function writeAll(files: ReadonlyMap<string, string | Iterable<string>>): void {
  let file = '';
  try {
    for (const [path, text] of files) {
      file = path;
      mkdirSync(dirname(file), { recursive: true });
      // Otherwise only the rename would fail, when other files may have been replaced already.
      if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) throw fileError({ code: 'EISDIR' }, file);
      writePieces(makeDraftPath(file), typeof text === 'string' ? [text] : text);
    }
    for (file of files.keys()) renameSync(makeDraftPath(file), file);
  } catch (thrown) {
    for (const draft of [...files.keys()].map(makeDraftPath)) if (existsSync(draft)) rmSync(draft);
    throw (thrown as NodeJS.ErrnoException).syscall ? fileError(thrown, file) : thrown;
  }
}

/** Writes a file whole or not at all. */
export function writeWhole(file: string, text: string): void {
  writeAll(new Map([[file, text]]));
}

export interface WriteOptions {
  yes?: boolean;
  dryRun?: boolean;
}

function hasContent(file: string, text: string): boolean {
  return existsSync(file) && withFileErrors(file, () => readFileSync(file, 'utf8')).replaceAll('\r\n', '\n') === text;
}

function findFreeBackupName(file: string): string {
  let backup = `${file}.bak`;
  for (let n = 2; existsSync(backup); n++) backup = `${file}.${n}.bak`;
  return backup;
}

/** Overwriting a user's files needs `yes`, and keeps a `.bak` of each. `hint` goes into the error without it. */
export function backUpBeforeOverwriting(files: readonly string[], { yes, dryRun }: WriteOptions, hint: string): void {
  if (files.length > 0 && !yes) {
    const names = formatList(files.map((file) => displayPath(file)));
    throw new FourcellError('needs-yes', `this would overwrite ${names}`, hint);
  }
  if (dryRun) return;
  for (const file of files) withFileErrors(file, () => copyFileSync(file, findFreeBackupName(file)));
}

/**
 * Writes files that belong to the user, given by path. If one exists and `yes` is not given, nothing at all is written.
 * Returns the paths that changed, or that would in a dry run.
 */
export function writeUserFiles(texts: ReadonlyMap<string, string>, options: WriteOptions): string[] {
  const files = new Map([...texts].map(([file, text]) => [file, maskText(text)]));
  const changed = [...files].filter(([file, text]) => !hasContent(file, text)).map(([file]) => file);
  if (options.dryRun) return changed;
  const existing = changed.filter((file) => existsSync(file));
  backUpBeforeOverwriting(existing, options, 'Add --yes to do so; a .bak is kept.');
  writeAll(new Map([...files].filter(([file]) => changed.includes(file))));
  return changed;
}

/** Every pattern below matches within this many bytes. */
const OPENING_BYTES = 32 * 1024;

/** How each kind of report begins. These must go on matching the reports of every release. */
const OPENINGS: Readonly<Record<string, RegExp[]>> = {
  '.json': [/^\{\s*"fourcell": ?1,\s*"command": ?"/],
  '.html': [/^<!doctype html>\n<html lang="en">\n<head>\n(<meta .*\n)+<title>.* · Fourcell<\/title>\n/],
  '.md': [
    /^## [✓✗⚠] .*\n\n.* This covers only the consumers and payloads tested\.\n/,
    /^## ([✓✗⚠] )?Two (schemas|documents) compared\n/,
  ],
  // Test runners write more attributes than these, such as `time`.
  '.xml': [
    /^<\?xml .*\n<testsuites name="[^"]*" tests="\d+" failures="\d+" errors="0"( skipped="\d+")?>\n(<\/| {2}<testsuite name="[^"]*" tests="\d+" failures="\d+" errors="0" skipped="\d+">)/,
  ],
  '.jsonl': [/^\{"file":".*?","line":\d+,.*?"source":".*?","sha256":/],
  '.txt': [/^(ship|kill)\n(Hypothesis: .*\n)?Reason: /],
};

function readOpening(file: string): string {
  const buffer = Buffer.alloc(OPENING_BYTES);
  const descriptor = openSync(file, 'r');
  try {
    const length = readSync(descriptor, buffer);
    // Git may have changed the line endings of a report that was committed.
    return buffer.toString('utf8', 0, length).replaceAll('\r\n', '\n');
  } finally {
    closeSync(descriptor);
  }
}

/** Whether writing a report to this path would destroy something: a file that is neither empty nor an earlier report. */
export function holdsUserData(file: string, extension: string = extname(file)): boolean {
  return withFileErrors(file, () => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return false;
    if (!stats.isFile()) return true;
    const opening = readOpening(file);
    return opening !== '' && !OPENINGS[extension]?.some((pattern) => pattern.test(opening));
  });
}

/** For the library, which has no `--yes`, and whose caller may give the file any name. */
export function checkReceiptsFile(file: string): void {
  if (!holdsUserData(file, '.jsonl')) return;
  throw new FourcellError('needs-yes', `this would overwrite ${displayPath(file)}`, 'Choose another receiptsFile.');
}
