// Reads the values of flags: which variables of the environment stand in for them, and which must be numbers or one
// of a few words. A command gets its flags already checked.

import { Option } from 'commander';
import { FourcellError } from '../../base/problems/error.js';
import { suggestName } from '../../base/problems/words.js';
import type { RolloutOrder } from '../../project/read-check.js';
import type { CommonFlags, Io } from './call.js';

export const usageError = (message: string, hint: string): FourcellError => new FourcellError('usage', message, hint);

interface FlagRule {
  /** The variable that stands in for the flag. If it is empty, it counts as not set. */
  variable?: string;
  /** The words that it takes. */
  words?: readonly string[];
  /** The numbers that it takes: those written in this form that are above `above` and no more than `max`. */
  number?: { form: RegExp; above: number; max: number; hint: string };
}

const COUNT = { form: /^\d+$/, above: 0, max: Number.MAX_SAFE_INTEGER, hint: 'Give a whole number from 1 up.' };
const INTEGER = { ...COUNT, form: /^-?\d+$/, above: Number.MIN_SAFE_INTEGER - 1, hint: 'Give a whole number.' };
const SECONDS = { form: /^\d+(\.\d{1,3})?$/, above: 0, max: 3600, hint: 'Give seconds, above 0 and up to 3600.' };
const MINUTES = {
  form: /^(\d+\.?\d*|\.\d+)$/,
  above: 0,
  max: 1e9,
  hint: 'Give a number above 0, as in --minutes 45.',
};

/** By the flag as commands.ts writes it. */
const RULES: Readonly<Record<string, FlagRule>> = {
  '--config <file>': { variable: 'FOURCELL_CONFIG' },
  '--as-of <date>': { variable: 'FOURCELL_AS_OF' },
  '--out <dir>': { variable: 'FOURCELL_OUT' },
  '--runs <n>': { variable: 'FOURCELL_RUNS', number: COUNT },
  '--jobs <n>': { variable: 'FOURCELL_JOBS', number: COUNT },
  '--seed <n>': { variable: 'FOURCELL_SEED', number: INTEGER },
  '--max-requests <n>': { number: COUNT },
  '--timeout <ms>': { number: COUNT },
  '--timeout <seconds>': { number: SECONDS },
  '--minutes <n>': { number: MINUTES },
  '--order <order>': { words: ['either', 'consumers-first', 'producer-first', 'together'] satisfies RolloutOrder[] },
  '--receipts <which>': { words: ['failures', 'all'] },
};

/** The error for a value that a flag does not allow. Undefined if it allows it. */
function findValueError(
  flag: string | undefined,
  { words, number }: FlagRule,
  text: string,
): FourcellError | undefined {
  if (text === '') return usageError(`${flag} cannot be empty`, 'Give it a value, or leave it out.');
  const message = `${flag} cannot be ${JSON.stringify(text)}`;
  if (words && !words.includes(text)) return usageError(message, suggestName(text, words));
  const isInRange = !number || (number.form.test(text) && Number(text) > number.above && Number(text) <= number.max);
  return isInRange ? undefined : usageError(message, number.hint);
}

/** Flags by their names in camel case, as commander gives them. */
export type GivenFlags = CommonFlags & Record<string, unknown>;

/**
 * Completes the `given` flags from the environment, and turns numbers into numbers. `known` are the flags that the
 * command takes. A fault is returned and not thrown, so that the old reports of `--out` can be removed first.
 */
export function readFlags(
  known: readonly string[],
  given: GivenFlags,
  env: Io['env'],
): { flags: GivenFlags; fault: FourcellError | undefined } {
  const flags = { ...given };
  let fault: FourcellError | undefined;
  for (const [flag, rule] of Object.entries(RULES).filter(([written]) => known.includes(written))) {
    const option = new Option(flag);
    const key = option.attributeName();
    const text = (given[key] as string | undefined) ?? ((rule.variable && env[rule.variable]) || undefined);
    if (text === undefined) continue;
    fault ??= findValueError(option.long, rule, text);
    flags[key] = rule.number ? Number(text) : text || undefined;
  }
  // `run --check ID` writes nothing, whatever the environment says.
  if (typeof given.check === 'string') {
    if (given.out !== undefined) throw usageError('one check makes no report', 'Leave out --out or --check.');
    flags.out = undefined;
  }
  return { flags, fault };
}
