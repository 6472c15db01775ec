import { piecesOf, stringify } from '../json/stringify.js';
import { shorten } from '../problems/words.js';
import type { Answer } from '../report/answers.js';
import type { Check, RunAnswer } from '../run/answer.js';
import type { CommonFlags } from './call.js';

/** The keys under which an answer may be larger than memory. */
const LARGE = ['evidence', 'run', 'cells', 'checks'];
const PIECE_LENGTH = 64 * 1024;

const LONGEST_BRIEF_VALUE = 4096;

function briefCheck(check: Check): Check {
  const result = { ...check };
  for (const key of ['payload', 'expected', 'actual'] as const) {
    const text = stringify(result[key]);
    // Through bytes, since a slice of a string would keep all of it in memory.
    if (text.length > LONGEST_BRIEF_VALUE)
      [result[key], result.cut] = [Buffer.from(shorten(text, 200)).toString(), true];
  }
  return result;
}

function briefRun(answer: RunAnswer): RunAnswer {
  const cells = answer.cells.map((cell) => {
    const checks = cell.checks.filter(({ required, ok }) => required && !ok).map(briefCheck);
    return { ...cell, checks, omitted: cell.checks.length - checks.length };
  });
  return { ...answer, cells };
}

/** The answer less the checks that pass, or that nothing requires. */
function brief(answer: Answer): Answer {
  if (answer.command === 'run') return briefRun(answer);
  return answer.command === 'gate'
    ? { ...answer, evidence: { ...answer.evidence, run: briefRun(answer.evidence.run) } }
    : answer;
}

/** An answer's JSON in pieces. Each check's payload is made as its turn comes, and is then let go. */
export function* jsonAnswer(answer: Answer, flags: CommonFlags, indent: boolean): Generator<string> {
  let text = '';
  for (const piece of piecesOf(flags.brief ? brief(answer) : answer, indent ? 2 : 0, LARGE)) {
    text += piece;
    if (text.length < PIECE_LENGTH) continue;
    yield text;
    text = '';
  }
  yield `${text}\n`;
}
