// Runs a schema's regular expressions so that one which backtracks ends in an error and not in a hang.
import { type Context, createContext, Script } from 'node:vm';
import { FourcellError } from '../problems/error.js';
import { formatCount, shorten } from '../problems/words.js';
import { findSafeLength } from './backtracking.js';

/** The time that all slow matches of one pattern may take together. */
const TIME_BUDGET_MS = 3000;
/** A match is slow if it takes longer than this plus a microsecond for each character. */
const SLOW_MS = 100;

let timedRunner: { context: Context; script: Script } | undefined;

class Pattern {
  readonly flags: string;
  readonly unicode: boolean;
  private readonly native: RegExp;
  /** Texts up to this length need no time limit. It is worked out at the first match. */
  private safeLength = -1;
  private remainingMs = TIME_BUDGET_MS;

  constructor(source: string) {
    try {
      this.native = new RegExp(source, 'u');
    } catch {
      // Published schemas hold escapes such as `\_`, which only the older syntax allows.
      this.native = new RegExp(source);
    }
    ({ flags: this.flags, unicode: this.unicode } = this.native);
  }

  test(text: string): boolean {
    if (this.safeLength < 0) this.safeLength = findSafeLength(this.native);
    return text.length <= this.safeLength ? this.native.test(text) : this.testWithTimeLimit(text);
  }

  /** Ajv tells patterns apart by this. */
  toString(): string {
    return String(this.native);
  }

  /** Node can stop a match only inside a script with a timeout. That starts a thread each time, so it is slow. */
  private testWithTimeLimit(text: string): boolean {
    timedRunner ??= { context: createContext(), script: new Script('match()') };
    timedRunner.context.match = () => this.native.test(text);
    const start = performance.now();
    const usualMs = SLOW_MS + text.length / 1000;
    try {
      const matches = timedRunner.script.runInContext(timedRunner.context, {
        timeout: Math.ceil(usualMs + this.remainingMs),
      });
      this.remainingMs = Math.max(0, this.remainingMs - Math.max(0, performance.now() - start - usualMs));
      return matches;
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw thrown;
      this.remainingMs = TIME_BUDGET_MS;
      throw new FourcellError(
        'invalid-schema',
        `the pattern ${shorten(this.native.source, 100)} takes too long on a text of ${formatCount(text.length, 'character')}`,
        'It backtracks. Rewrite it so that text can match in only one way: (a+)+ as a+.',
      );
    }
  }
}

const patterns = new Map<string, Pattern>();

export function compilePattern(source: string): Pattern {
  let pattern = patterns.get(source);
  if (!pattern) {
    pattern = new Pattern(source);
    patterns.set(source, pattern);
  }
  return pattern;
}
