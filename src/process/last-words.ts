// Reads the stderr of a user's program that failed: what its error was, and whether it started at all.

import { shorten } from '../problems/words.js';

/** How shells and interpreters say that the program itself is missing or does not compile. */
const STARTUP_ERRORS: readonly RegExp[] = [
  // Python
  /^(ModuleNotFoundError|ImportError|IndentationError): |: can't open file |: No module named /m,
  /^ +File .*, line \d+\n.*\n.*\^.*\nSyntaxError: /m,
  // Node. The first stack frame shows whether a SyntaxError is in the script or in the payload.
  /Cannot find (module|package) |^SyntaxError: .*\n +at (\S*([cC]ompile|wrapSafe|Loader|ModuleJob)\S*) \(node:/m,
  // jq, shells and Ruby
  /^jq: \d+ compile errors?|^jq: .*Could not open /m,
  /^\w*sh: .*(cannot open |not found$|No such file or directory$)/m,
  /: \d+: Syntax error: |: line \d+: syntax error(: unexpected end of file| near unexpected token)/,
  /\(LoadError\)$/m,
];

/** Whether a program that exited with an error seems never to have reached its own code. */
export function failedToStart(stderr: string, code: number | null): boolean {
  return code === 126 || code === 127 || STARTUP_ERRORS.some((pattern) => pattern.test(stderr));
}

/** Shortens a message from users' code, and makes the paths in it relative to `dir`. */
export function cleanMessage(message: string, dir: string): string {
  if (dir.length <= 1 || !message.includes(dir)) return shorten(message.trim(), 1000);
  const relative = message.replaceAll(`file://${dir}/`, '').replaceAll(`${dir}/`, '').replaceAll(dir, '.');
  return shorten(relative.trim(), 1000);
}

const STACK_FRAME =
  /^\s+(at |from |File "|\.\.\. \d+ more)|^(Node\.js v\d|jq: \d+ compile error|Traceback |goroutine \d)/;

/**
 * Returns the last error in stderr, without its stack trace. The lines under the error are kept, since a validator
 * names the key and the fault there.
 */
export function findLastError(stderr: string, dir: string): string {
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() !== '');
  const startsMessage = (line: string): boolean => !/^(\s|[}\]]$)/.test(line) && !STACK_FRAME.test(line);
  const error = lines.findLastIndex((line) => startsMessage(line) && /error|exception|^panic: /i.test(line));
  const start = error >= 0 ? error : lines.findLastIndex(startsMessage);
  const end = lines.findIndex((line, i) => i > start && STACK_FRAME.test(line));
  const errorLines = start < 0 ? lines.slice(-1) : lines.slice(start, end < 0 ? undefined : end);
  return cleanMessage(errorLines.map((line) => line.trim()).join(' '), dir);
}

/** Appends the last error in stderr to a reason, if there is one: `exited with code 1: KeyError: 'total'`. */
export function appendLastError(reason: string, stderr: string, dir: string): string {
  return [reason, findLastError(stderr, dir)].filter(Boolean).join(': ');
}
