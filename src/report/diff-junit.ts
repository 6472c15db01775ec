import type { DiffAnswer, DiffPart } from '../diff/answer.js';
import { type JunitCase, junitXml } from './junit-xml.js';
import { objectionOf, proofOf, VERDICTS } from './outline/diff.js';
import { failure } from './outline/source.js';

const MOST_QUOTED = 30;

function testCase({ name, verdict, ok, witnesses }: DiffPart): JunitCase {
  if (ok) return { name };
  const lines = witnesses.slice(0, MOST_QUOTED).flatMap((witness) => [objectionOf(witness), proofOf(witness)]);
  return { name, result: failure(verdict, lines[0] ?? VERDICTS[verdict][0], lines.slice(1)) };
}

/** A case for each part of two documents, or for each direction of two schemas. */
export function diffJunit({ ok, oldReadsNew, newReadsOld, parts }: DiffAnswer): string {
  const sides = Object.entries({ 'old reader, new payload': oldReadsNew, 'new reader, old payload': newReadsOld });
  // With no outright break, it is undeclared keys that failed the command, if anything did.
  const isStrict = !ok && sides.every(([, { verdict }]) => verdict !== 'breaks');
  const cases =
    parts ??
    sides.map(([name, side]) => ({
      name,
      ...side,
      ok: isStrict ? side.witnesses.length === 0 : side.verdict !== 'breaks',
    }));
  return junitXml('fourcell diff', [{ name: 'diff', cases: cases.map(testCase) }]);
}
