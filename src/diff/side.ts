import { IN_ROUNDED_DOUBLES } from '../generate/rules/arithmetic.js';
import { fits, fitsAll } from '../generate/rules/fits.js';
import { linked } from '../generate/rules/link.js';
import { getAt, withValue } from '../json/access.js';
import { equal } from '../json/equal.js';
import { formatPath } from '../json/path.js';
import { show } from '../json/stringify.js';
import { copy, type Json } from '../json/value.js';
import { list } from '../problems/words.js';
import type { Issue } from '../schema/issues.js';
import type { SchemaBundle } from '../schema/schema.js';
import { validatorOf } from '../schema/validator.js';
import type { DiffSide, Witness } from './answer.js';
import type { PossibleBreak } from './comparison.js';
import { declaredOnly, withoutUndeclared } from './declared.js';
import { causeOf, issueFor, reasonFor } from './objection.js';
import { Pairs } from './pairs.js';
import { Search } from './search.js';

interface Break extends Witness {
  cause: string;
}

/** Each cause once. A key that already breaks outright is not reported again for what it might hold undeclared. */
function distinctBreaks(breaks: Break[]): Witness[] {
  const outright = breaks.filter((found) => !found.undeclared);
  const paths = new Set(outright.map((found) => found.path));
  const causes = new Set<string>();
  return [...outright, ...breaks.filter((found) => found.undeclared && !paths.has(found.path))]
    .filter(({ cause }) => causes.size < causes.add(cause).size)
    .map(({ payload, path, reason, undeclared }) => ({ payload: copy(payload), path, reason, undeclared }));
}

/** Searches for payloads that `writer` accepts and `reader` refuses. The parts of a document share `pairs`. */
export function sideOf(writer: SchemaBundle, reader: SchemaBundle, pairs: Pairs = new Pairs()): DiffSide {
  const [writes, reads] = [validatorOf(writer), validatorOf(reader)];
  const [writerRoot, readerRoot] = [linked(writer), linked(reader)];
  const [solver, declared] = [pairs.solver, declaredOnly(writerRoot, pairs.declared)];

  // Users check a witness with a validator of their own, which will read its numbers as doubles.
  const proves = (payload: Json): boolean =>
    writes.accepts(payload) &&
    !reads.accepts(payload) &&
    fits(payload, writerRoot, IN_ROUNDED_DOUBLES) &&
    !fits(payload, readerRoot, IN_ROUNDED_DOUBLES);

  /** A writer that demands keys without naming them does send some, and they may have no part in the break. */
  const needsUndeclared = (payload: Json, issue: Issue): boolean => {
    const rest = withoutUndeclared(payload, declared);
    if (rest === payload) return false;
    return writes.accepts(rest) || !reads.issues(rest).some((other) => causeOf(other) === causeOf(issue));
  };

  const alsoRefused = ({ suspect: { nodes, failing }, location }: PossibleBreak, payload: Json): string => {
    const listed = nodes.find((node) => node.enum)?.enum ?? [];
    const others = listed.filter((value) => !equal(value, getAt(payload, location)) && fitsAll(value, failing));
    const refused = others.filter((value) => proves(withValue(payload, location, value))).map((v) => show(v, 30));
    return refused.length > 0 ? `; it also refuses ${list(refused, 'and', 8)}` : '';
  };

  const breakOf = (possible: PossibleBreak, first: Json): Break | undefined => {
    const named = fits(first, declared) ? undefined : solver.solve([...possible.whole(), declared]);
    const payload = [named, first].find((candidate) => candidate !== undefined && proves(candidate));
    const issue = payload !== undefined && issueFor(possible, reads.issues(payload));
    if (!issue) return undefined;
    const more = possible.suspect.keyword === 'enum' && issue.keyword === 'enum' ? alsoRefused(possible, payload) : '';
    const [path, undeclared] = [formatPath(issue.location), needsUndeclared(payload, issue)];
    return { payload, path, reason: reasonFor(issue) + more, undeclared, cause: causeOf(issue) };
  };

  const breaks: Break[] = [];
  const doubts = new Set<string>();
  const shown = new Map<string | undefined, Break>();
  const search = new Search(pairs, writerRoot, readerRoot);
  for (const possible of search.possibleBreaks()) {
    const { suspect } = possible;
    const earlier = possible.origin === undefined ? undefined : shown.get(possible.origin);
    if (earlier && !earlier.undeclared) continue;
    const { limitsMet } = solver;
    const isPossible = solver.solve([...suspect.nodes, ...suspect.failing]) !== undefined;
    const payload = isPossible ? solver.solve(possible.whole()) : undefined;
    const found = payload === undefined ? undefined : breakOf(possible, payload);
    if (found) search.proved(suspect, found.undeclared);
    if (found && !(earlier && found.undeclared)) {
      breaks.push(found);
      shown.set(possible.origin, found);
    } else if (!found && (payload !== undefined || solver.limitsMet > limitsMet))
      doubts.add(formatPath(possible.location));
  }
  // A writer that nothing satisfies has no witness whatever has changed, and is seldom what its author meant.
  const isEmpty = breaks.length === 0 && writerRoot !== false && solver.solve([writerRoot]) === undefined;
  if (search.isCutShort || isEmpty) doubts.add('$');

  const witnesses = distinctBreaks(breaks);
  const broken = witnesses.some((witness) => !witness.undeclared) ? 'breaks' : 'breaks-on-undeclared-keys';
  const undecided = [...doubts].filter((path) => path === '$' || !witnesses.some((witness) => witness.path === path));
  return {
    verdict: witnesses.length > 0 ? broken : 'no-break-found',
    witnesses,
    ...(undecided.length > 0 && { undecided }),
  };
}
