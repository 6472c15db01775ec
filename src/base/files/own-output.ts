// Tells a report that Fourcell wrote from a user's file of the same name, by how the file begins.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { FourcellError } from '../problems/error.js';
import { displayPath, withFileErrors } from './read.js';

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
