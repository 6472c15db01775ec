import { type DiffAnswer, type DiffPart, sidePasses } from '../diff/answer.js';
import { type JunitCase, junitXml } from './junit-xml.js';
import { describeVerdict, objectionOf, proofOf } from './outline/diff.js';
import { failure } from './outline/source.js';

const MOST_QUOTED = 30;

function testCase({ name, verdict, ok, witnesses, undecided }: DiffPart): JunitCase {
  if (ok) return { name };
  const lines = witnesses.slice(0, MOST_QUOTED).flatMap((witness) => [objectionOf(witness), proofOf(witness)]);
  return { name, result: failure(verdict, lines[0] ?? describeVerdict({ verdict, undecided })[0], lines.slice(1)) };
}

/** A case for each part of two documents, or for each direction of two schemas. */
export function diffJunit({ ok, oldReadsNew, newReadsOld, parts }: DiffAnswer): string {
  const sides = Object.entries({ 'old reader, new payload': oldReadsNew, 'new reader, old payload': newReadsOld });
  // If nothing breaks outright or is undecided, it is undeclared keys that failed the command, if anything did.
  const strict = !ok && sides.every(([, side]) => sidePasses(side, {}));
  const cases =
    parts ??
    sides.map(([name, side]) => ({
      name,
      ...side,
      ok: sidePasses(side, { strict }),
    }));
  return junitXml('fourcell diff', [{ name: 'diff', cases: cases.map(testCase) }]);
}
