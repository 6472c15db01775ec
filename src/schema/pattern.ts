import { type Context, createContext, Script } from 'node:vm';
import { FourcellError } from '../problems/error.js';
import { counted, shorten } from '../problems/words.js';
import { safeLength } from './backtracking.js';

/** What the slow matches of one pattern may take between them. */
const ALLOWANCE_MS = 3000;
/** A match is slow if it takes longer than this, and a microsecond for each character. */
const SLOW_MS = 100;

let sandbox: { context: Context; script: Script } | undefined;

/** A schema's regular expression, which cannot hang. */
class Pattern {
  readonly flags: string;
  readonly unicode: boolean;
  private readonly native: RegExp;
  private safeLength = -1;
  private leftMs = ALLOWANCE_MS;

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
    if (this.safeLength < 0) this.safeLength = safeLength(this.native);
    return text.length <= this.safeLength ? this.native.test(text) : this.testInTime(text);
  }

  /** Ajv tells patterns apart by this. */
  toString(): string {
    return String(this.native);
  }

  /** Only a script can be stopped in the middle of a match. That costs a thread each time, so most matches do without. */
  private testInTime(text: string): boolean {
    sandbox ??= { context: createContext(), script: new Script('match()') };
    sandbox.context.match = () => this.native.test(text);
    const [start, usualMs] = [performance.now(), SLOW_MS + text.length / 1000];
    try {
      const matches = sandbox.script.runInContext(sandbox.context, { timeout: Math.ceil(usualMs + this.leftMs) });
      this.leftMs = Math.max(0, this.leftMs - Math.max(0, performance.now() - start - usualMs));
      return matches;
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw thrown;
      this.leftMs = ALLOWANCE_MS;
      throw new FourcellError(
        'invalid-schema',
        `the pattern ${shorten(this.native.source, 100)} takes too long on a text of ${counted(text.length, 'character')}`,
        'It backtracks. Rewrite it so that text can match in only one way: (a+)+ as a+.',
      );
    }
  }
}

const patterns = new Map<string, Pattern>();

export function patternOf(source: string): Pattern {
  let pattern = patterns.get(source);
  if (!pattern) {
    pattern = new Pattern(source);
    patterns.set(source, pattern);
  }
  return pattern;
}
