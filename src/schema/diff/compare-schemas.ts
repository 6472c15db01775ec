// Compares two loaded schemas. For each candidate of the search it makes a payload, and reports a break only if real
// validation confirms that payload.

import { uniqueBy } from '../../base/collections.js';
import { getValue, withoutPath, withValue } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { countSharedSteps, formatPath } from '../../base/json/path.js';
import { show } from '../../base/json/text.js';
import { copy, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatList } from '../../base/problems/words.js';
import { fits, fitsAll, ROUNDED_DOUBLE_ARITHMETIC } from '../generate/fits.js';
import { findEnum, linkSchemas, namedKeys, possibleNodes } from '../generate/nodes.js';
import { isSameSchema } from '../generate/same-schema.js';
import type { Issue } from '../issues.js';
import type { Schema, SchemaBundle } from '../schema.js';
import { getValidator, type Validator } from '../validator.js';
import { type DiffAnswer, type DiffOptions, type DiffSide, sidePasses, type Witness } from './answer.js';
import { isDeclaredByOwnBranches, isDeclaredLocation, makeDeclaredSchema, removeUndeclaredKeys } from './declared.js';
import { Pairs } from './pairs.js';
import { BreakSearch, type Candidate, makeWitnessGoal } from './search.js';

/** A payload may show several breaks. This picks the issue that is nearest to the one that it was made for. */
function pickIssue({ location, difference }: Candidate, issues: Issue[]): Issue | undefined {
  const score = (issue: Issue): number => {
    const shared = countSharedSteps(location, issue.location);
    return 4 * shared + (issue.location.length === shared ? 2 : 0) + (issue.keyword === difference.keyword ? 1 : 0);
  };
  return issues.toSorted((a, b) => score(b) - score(a))[0];
}

/** A key that is equal for two issues that differ only in the value that was refused. */
function identifyCause({ keyword, location, code, message }: Issue): string {
  const path = formatPath(location);
  if (code.endsWith('-key')) return `${code} ${path}`;
  return `${keyword} ${message.slice(0, message.indexOf(', got ', path.length))}`;
}

function describeObjection({ code, keyword, location, message }: Issue): string {
  const path = formatPath(location);
  if (code === 'undeclared-key') return `${path}: the reader does not allow this key`;
  if (code !== 'missing-key') return message.replace(`${path}: expected `, () => `${path}: the reader expects `);
  const when = keyword === 'required' ? '' : ' along with another that is there';
  return `${path}: the reader requires this key${when}, and the payload may lack it`;
}

interface Break extends Witness {
  cause: string;
}

type ProofOutcome = Break | 'no-break' | 'undecided';

/** Makes and confirms witnesses for one writer and one reader. */
class Prover {
  readonly writerRoot: Schema;
  readonly readerRoot: Schema;
  /** Refuses the keys that the writer allows but does not name. */
  readonly declared: Schema;
  private readonly writer: Validator;
  private readonly reader: Validator;

  constructor(
    writer: SchemaBundle,
    reader: SchemaBundle,
    private readonly pairs: Pairs,
  ) {
    this.writer = getValidator(writer);
    this.reader = getValidator(reader);
    this.writerRoot = linkSchemas(writer);
    this.readerRoot = linkSchemas(reader);
    this.declared = makeDeclaredSchema(this.writerRoot, pairs.declaredSchemas);
  }

  prove(candidate: Candidate): ProofOutcome {
    const { solver } = this.pairs;
    const { nodes, failing, misreading } = candidate.difference;
    const { limitsReached } = solver;
    const isPossible = solver.solve([...nodes, ...failing]) !== undefined;
    const payload = isPossible ? solver.solve(makeWitnessGoal(candidate)) : undefined;
    if (payload === undefined) return solver.limitsReached > limitsReached ? 'undecided' : 'no-break';
    if (misreading !== undefined) return this.confirmMisreading(candidate, payload);
    // A witness that needs no undeclared key proves more, so one is tried first.
    const declaredOnly = this.hasOnlyDeclaredKeys(payload)
      ? undefined
      : solver.solve([...makeWitnessGoal(candidate), this.declared]);
    const witness = [declaredOnly, payload].find((one) => one !== undefined && this.isWitness(one));
    return witness === undefined ? 'undecided' : this.describeBreak(candidate, witness);
  }

  private hasOnlyDeclaredKeys(payload: Json): boolean {
    return isDeclaredByOwnBranches(payload, [this.writerRoot]) || fits(payload, this.declared);
  }

  /** Users check a witness with a validator of their own, so it must also hold when its numbers are read as doubles. */
  private isWitness(payload: Json): boolean {
    return (
      this.writer.accepts(payload) &&
      !this.reader.accepts(payload) &&
      fits(payload, this.writerRoot, ROUNDED_DOUBLE_ARITHMETIC) &&
      !fits(payload, this.readerRoot, ROUNDED_DOUBLE_ARITHMETIC)
    );
  }

  /** The reader may well accept this payload. It is a witness if the writer can send it. */
  private confirmMisreading({ difference, location, place }: Candidate, withKey: Json): ProofOutcome {
    if (!this.writer.accepts(withKey)) return 'undecided';
    let payload = withKey;
    if (difference.keyword === 'default') {
      // A default counts only for a named key that the writer may leave out.
      const isNamed = namedKeys(possibleNodes(place.parent?.nodes ?? [])).includes(location.at(-1) as string);
      payload = withoutPath(withKey, location);
      if (!isNamed || !this.writer.accepts(payload)) return 'no-break';
    }
    const path = formatPath(location);
    const reason = `${path}: ${difference.misreading}`;
    return { payload, path, reason, undeclared: false, cause: reason };
  }

  private describeBreak(candidate: Candidate, payload: Json): ProofOutcome {
    const issue = pickIssue(candidate, this.reader.issues(payload));
    if (!issue) return 'undecided';
    const isEnum = candidate.difference.keyword === 'enum' && issue.keyword === 'enum';
    return {
      payload,
      path: formatPath(issue.location),
      reason: describeObjection(issue) + (isEnum ? this.listOtherRefusedValues(candidate, payload) : ''),
      undeclared: this.needsUndeclaredKey(payload, issue),
      cause: identifyCause(issue),
    };
  }

  private listOtherRefusedValues({ difference: { nodes, failing }, location }: Candidate, payload: Json): string {
    const refused = (findEnum(nodes) ?? [])
      .filter((value) => !equal(value, getValue(payload, location)) && fitsAll(value, failing))
      .filter((value) => this.isWitness(withValue(payload, location, value)))
      .map((value) => show(value, 30));
    return refused.length > 0 ? `; it also refuses ${formatList(refused, 'and', 8)}` : '';
  }

  /** With `minProperties`, a writer must send keys that it does not name, and those may have no part in the break. */
  private needsUndeclaredKey(payload: Json, issue: Issue): boolean {
    if (this.hasOnlyDeclaredKeys(payload)) return false;
    const declaredPart = removeUndeclaredKeys(payload, this.declared);
    if (this.writer.accepts(declaredPart)) return true;
    return !this.reader.issues(declaredPart).some((other) => identifyCause(other) === identifyCause(issue));
  }
}

/** Keeps each cause once. A key that breaks outright is not reported again for what it might hold undeclared. */
function removeRepeats(breaks: Break[]): Witness[] {
  const outright = breaks.filter(({ undeclared }) => !undeclared);
  const brokenPaths = new Set(outright.map(({ path }) => path));
  const others = breaks.filter(({ undeclared, path }) => undeclared && !brokenPaths.has(path));
  const distinctBreaks = uniqueBy([...outright, ...others], ({ cause }) => cause);
  return distinctBreaks.map(({ cause: _cause, ...witness }) => ({ ...witness, payload: copy(witness.payload) }));
}

/** Searches for payloads that `writer` accepts and `reader` refuses. The parts of a document share `pairs`. */
function findBreaks(writer: SchemaBundle, reader: SchemaBundle, options: DiffOptions, pairs: Pairs): DiffSide {
  const prover = new Prover(writer, reader, pairs);
  const search = new BreakSearch(pairs, prover.writerRoot, prover.readerRoot);
  const breaks: Break[] = [];
  const breaksByDeclaration = new Map<string, Break>();
  const undecidedPaths = new Set<string>();
  for (const candidate of search.findCandidates()) {
    const { declaration, location } = candidate;
    const earlier = declaration === undefined ? undefined : breaksByDeclaration.get(declaration);
    if (earlier && !earlier.undeclared) continue;
    const outcome = prover.prove(candidate);
    if (outcome === 'no-break') continue;
    if (outcome === 'undecided') {
      // Even a proved break under an undeclared key fails only with --strict.
      if (options.strict || isDeclaredLocation(location, prover.declared)) undecidedPaths.add(formatPath(location));
      continue;
    }
    search.recordProof(candidate.difference, outcome.undeclared);
    if (earlier && outcome.undeclared) continue;
    breaks.push(outcome);
    if (declaration !== undefined) breaksByDeclaration.set(declaration, outcome);
  }
  // A writer that no payload fits has no witness whatever has changed, and is seldom what its author meant.
  const { writerRoot } = prover;
  const fitsNothing = breaks.length === 0 && writerRoot !== false && !pairs.mayBeSatisfied([writerRoot]);
  if (search.ranOutOfSteps || fitsNothing) undecidedPaths.add('$');

  const witnesses = removeRepeats(breaks);
  const outright = witnesses.filter(({ undeclared }) => !undeclared);
  const undecided = [...undecidedPaths].filter((path) => path === '$' || !outright.some((one) => one.path === path));
  const verdictWithWitness = outright.length > 0 ? 'breaks' : 'breaks-on-undeclared-keys';
  return {
    verdict: witnesses.length > 0 ? verdictWithWitness : 'no-break-found',
    witnesses,
    ...(undecided.length > 0 && { undecided }),
  };
}

/** Whether `reader` accepts every payload that `writer` does. */
export function compareBundles(
  writer: SchemaBundle,
  reader: SchemaBundle,
  options: DiffOptions,
  pairs: Pairs = new Pairs(),
): DiffSide {
  try {
    if (isSameSchema(linkSchemas(writer), linkSchemas(reader))) return { verdict: 'identical', witnesses: [] };
    return findBreaks(writer, reader, options, pairs);
  } catch (thrown) {
    if (!(thrown instanceof RangeError)) throw thrown;
    const message = `${reader.name} and ${writer.name} are nested too deeply to compare`;
    throw new FourcellError('invalid-schema', message, 'Compare a part of them, as in schema.json#/$defs/Line.');
  }
}

export function diffBundles(old: SchemaBundle, next: SchemaBundle, options: DiffOptions = {}): DiffAnswer {
  // A schema that cannot be compiled is an error, even if the other is a copy of it.
  for (const bundle of [old, next]) getValidator(bundle).accepts(null);
  const oldReadsNew = compareBundles(next, old, options);
  const newReadsOld = compareBundles(old, next, options);
  const ok = sidePasses(oldReadsNew, options) && sidePasses(newReadsOld, options);
  return { fourcell: 1, command: 'diff', ok, oldReadsNew, newReadsOld };
}
