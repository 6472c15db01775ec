// Writes an answer as JSON in pieces, because the whole may be larger than memory. Also applies `--brief`.
import { stringify, stringifyInChunks } from '../json/stringify.js';
import { shorten } from '../problems/words.js';
import type { Answer } from '../report/answers.js';
import type { Check, RunAnswer } from '../run/answer.js';
import type { CommonFlags } from './call.js';

/** The keys under which an answer may be larger than memory. */
const LARGE_KEYS = ['evidence', 'run', 'cells', 'checks'];
const PIECE_LENGTH = 64 * 1024;

const LONGEST_BRIEF_VALUE = 4096;

function shortenCheck(check: Check): Check {
  const result = { ...check };
  for (const key of ['payload', 'expected', 'actual'] as const) {
    const text = stringify(result[key]);
    if (text.length <= LONGEST_BRIEF_VALUE) continue;
    // The text is copied through a buffer, because a slice of a string would keep the whole string in memory.
    result[key] = Buffer.from(shorten(text, 200)).toString();
    result.cut = true;
  }
  return result;
}

function keepFailingChecks(answer: RunAnswer): RunAnswer {
  const cells = answer.cells.map((cell) => {
    const checks = cell.checks.filter(({ required, ok }) => required && !ok).map(shortenCheck);
    return { ...cell, checks, omitted: cell.checks.length - checks.length };
  });
  return { ...answer, cells };
}

/** The answer without the checks that pass, or that nothing requires. */
function makeBrief(answer: Answer): Answer {
  if (answer.command === 'run') return keepFailingChecks(answer);
  return answer.command === 'gate'
    ? { ...answer, evidence: { ...answer.evidence, run: keepFailingChecks(answer.evidence.run) } }
    : answer;
}

/** Each check's payload is built only when it is written, and is not kept. */
export function* streamJsonAnswer(answer: Answer, flags: CommonFlags, indent: boolean): Generator<string> {
  let text = '';
  for (const piece of stringifyInChunks(flags.brief ? makeBrief(answer) : answer, indent ? 2 : 0, LARGE_KEYS)) {
    text += piece;
    if (text.length < PIECE_LENGTH) continue;
    yield text;
    text = '';
  }
  yield `${text}\n`;
}
