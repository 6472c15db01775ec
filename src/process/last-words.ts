import { shorten } from '../problems/words.js';

/** How shells and interpreters say that the program itself is missing or does not compile. */
const NEVER_STARTED: readonly RegExp[] = [
  // Python
  /^(ModuleNotFoundError|ImportError|IndentationError): |: can't open file |: No module named /m,
  /^ +File .*, line \d+\n.*\n.*\^.*\nSyntaxError: /m,
  // Node, where the first frame tells a script that does not compile from a payload that does not parse
  /Cannot find (module|package) |^SyntaxError: .*\n +at (\S*([cC]ompile|wrapSafe|Loader|ModuleJob)\S*) \(node:/m,
  // jq, shells and Ruby
  /^jq: \d+ compile errors?|^jq: .*Could not open /m,
  /^\w*sh: .*(cannot open |not found$|No such file or directory$)/m,
  /: \d+: Syntax error: |: line \d+: syntax error(: unexpected end of file| near unexpected token)/,
  /\(LoadError\)$/m,
];

/** Whether a program that exited with an error seems never to have reached its own code. */
export function neverStarted(stderr: string, code: number | null): boolean {
  return code === 126 || code === 127 || NEVER_STARTED.some((sign) => sign.test(stderr));
}

/** A message of users' code, short and free of the absolute path of the folder that it ran in. */
export function tidy(message: string, dir: string): string {
  const local = dir.length > 1 && message.includes(dir);
  return shorten(
    (local ? message.replaceAll(`file://${dir}/`, '').replaceAll(`${dir}/`, '').replaceAll(dir, '.') : message).trim(),
    1000,
  );
}

const STACK_FRAME =
  /^\s+(at |from |File "|\.\.\. \d+ more)|^(Node\.js v\d|jq: \d+ compile error|Traceback |goroutine \d)/;

/**
 * What a program's stderr says went wrong: its last error, less any stack trace. The lines under an error belong to
 * it, since a validator names the key and the fault there.
 */
export function lastWords(stderr: string, dir: string): string {
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() !== '');
  const isSaid = (line: string): boolean => !/^(\s|[}\]]$)/.test(line) && !STACK_FRAME.test(line);
  const error = lines.findLastIndex((line) => isSaid(line) && /error|exception|^panic: /i.test(line));
  const start = error >= 0 ? error : lines.findLastIndex(isSaid);
  const end = lines.findIndex((line, i) => i > start && STACK_FRAME.test(line));
  const said = start < 0 ? lines.slice(-1) : lines.slice(start, end < 0 ? undefined : end);
  return tidy(said.map((line) => line.trim()).join(' '), dir);
}
