import { linked } from '../generate/rules/link.js';
import { keyOf } from '../generate/rules/nodes.js';
import type { ContractDocument, DocumentPart, Operation } from '../schema/document-part.js';
import { alsoServing } from '../schema/envelope.js';
import type { SchemaBundle } from '../schema/schema.js';
import type { DiffAnswer, DiffOptions, DiffPart, DiffSide, DiffVerdict, Witness } from './answer.js';
import { compareBundles, passes } from './diff-bundles.js';
import { droppedKeys } from './dropped-keys.js';
import { type MatchedPart, matchParts, matchPieces, servedTypes } from './match-parts.js';
import { Pairs } from './pairs.js';

const WORST_FIRST: readonly DiffVerdict[] = ['breaks', 'breaks-on-undeclared-keys', 'no-break-found'];

/** What a tool that publishes no input schema takes. */
const ANY_ARGUMENTS: SchemaBundle = { name: 'any arguments', root: { type: ['object'] }, defs: [] };

/** Several comparisons as one. What two media types of one part have in common is said once. */
function together(sides: DiffSide[]): DiffSide {
  const said = new Set<string>();
  const witnesses = sides
    .flatMap((side) => side.witnesses)
    .filter(
      ({ part, reason, reversed, undeclared }) =>
        said.size < said.add(`${part} ${reversed} ${undeclared} ${reason}`).size,
    )
    .sort((a, b) => Number(a.undeclared) - Number(b.undeclared));
  const undecided = [...new Set(sides.flatMap((side) => side.undecided ?? []))];
  const verdict = WORST_FIRST.find((worst) => sides.some((side) => side.verdict === worst)) ?? 'identical';
  return { verdict, witnesses, ...(undecided.length > 0 && { undecided }) };
}

/** In an envelope, that `query` may be missing says nothing more than that `query.tenant` may be. */
function withoutGroups(witnesses: Witness[]): Witness[] {
  const groups = new Set(
    witnesses.filter(({ undeclared }) => !undeclared).flatMap(({ path }) => /^(\w+)[.[]/.exec(path)?.[1] ?? []),
  );
  return witnesses.filter(({ path }) => !groups.has(path));
}

const unproved = (name: string, verdict: DiffPart['verdict']): DiffPart => ({
  name,
  verdict,
  ok: verdict !== 'removed',
  witnesses: [],
});

/** Compares each part of two documents of one kind, in the direction that matters to old callers. */
export function diffDocuments(old: ContractDocument, next: ContractDocument, options: DiffOptions): DiffAnswer {
  const [pairs, listed, compared] = [new Pairs(), new Set<string>(), new Map<string, DiffSide>()];
  const sides = { oldReadsNew: [] as DiffSide[], newReadsOld: [] as DiffSide[] };

  const compare = (
    name: string,
    { direction, holds, mediaType }: DocumentPart,
    was: SchemaBundle,
    is: SchemaBundle,
  ): DiffSide[] =>
    (options.both ? [false, true] : [false]).map((reversed) => {
      const isOldWriter = (direction === 'in') !== reversed;
      const [writer, reader] = isOldWriter ? [was, is] : [is, was];
      // Many operations answer with the very same definition.
      const key = keyOf([linked(writer), linked(reader)]);
      const found = compared.get(key) ?? compareBundles(writer, reader, pairs);
      compared.set(key, found);
      const label = (witness: Witness): Witness => ({
        ...witness,
        part: name,
        ...(mediaType && { mediaType }),
        ...(reversed && { reversed }),
      });
      const witnesses = holds === 'envelope' ? withoutGroups(found.witnesses) : found.witnesses;
      const side = { ...found, witnesses: witnesses.map(label) };
      sides[isOldWriter ? 'newReadsOld' : 'oldReadsNew'].push(side);
      return side;
    });

  const partOf = ({ name, old: before = [], next: after = [], isNew }: MatchedPart): DiffPart => {
    const [found, dropped] = [[] as DiffSide[], [] as string[]];
    const isInput = old.kind === 'tools' && (before[0] ?? after[0])?.direction === 'in';
    if (before.length === 0 && !isInput) return unproved(name, 'added');
    // No caller needs an error that it can no longer get.
    if (after.length === 0 && !isInput)
      return unproved(name, / ([13-5]..|default)$/.test(name) ? 'no-break-found' : 'removed');
    const schemaOf = (piece: DocumentPart, own: DocumentPart[], others: DocumentPart[]): SchemaBundle => {
      if (own.length === 0) return ANY_ARGUMENTS;
      return piece.holds === 'body' ? piece.schema() : alsoServing(piece, servedTypes(own, others));
    };
    // The envelope shows a media type that is gone.
    const matched = matchPieces(before.length > 0 ? before : after, after.length > 0 ? after : before);
    if (matched.length === 0) return unproved(name, isNew ? 'added' : 'no-break-found');
    for (const [piece, successor] of matched) {
      const [was, is] = [schemaOf(piece, before, after), schemaOf(successor, after, before)];
      found.push(...compare(name, piece, was, is));
      if (piece.direction === 'in' && piece.holds === 'body')
        dropped.push(...droppedKeys(linked(was), linked(is), listed));
    }
    const side = together(found);
    const unshown = [...new Set(dropped)].filter((path) => !side.witnesses.some((witness) => witness.path === path));
    return { name, ...side, ok: passes(side, options), ...(unshown.length > 0 && { dropped: unshown }) };
  };

  const partsOf = (was: Operation, is: Operation | undefined): DiffPart[] => {
    if (!is) return [unproved(was.name, 'removed')];
    const parts = matchParts(was, is).map(partOf);
    if (old.kind !== 'tools' || was.description === is.description) return parts;
    const description = { old: was.description ?? null, new: is.description ?? null };
    return [{ ...unproved(was.name, 'no-break-found'), description }, ...parts];
  };

  const [before, after] = [old, next].map(({ operations }) => new Map(operations.map((one) => [one.key, one])));
  const parts = [
    ...old.operations.flatMap((operation) => partsOf(operation, after?.get(operation.key))),
    ...next.operations.filter(({ key }) => !before?.has(key)).map(({ name }) => unproved(name, 'added')),
  ];
  const [oldReadsNew, newReadsOld] = [together(sides.oldReadsNew), together(sides.newReadsOld)];
  return { fourcell: 1, command: 'diff', ok: parts.every(({ ok }) => ok), oldReadsNew, newReadsOld, parts };
}
