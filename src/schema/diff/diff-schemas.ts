// The entry point of `diff`: loads two schemas or documents and compares them. Documents are compared part by part, each
// in the direction that matters to old callers.

import { getOrCreate, uniqueBy } from '../../base/collections.js';
import { formatPath, indexesToWildcards, type Key, type Location } from '../../base/json/path.js';
import { parseJson } from '../../base/json/text.js';
import { FourcellError, getErrorMessage } from '../../base/problems/error.js';
import { maskValue } from '../../base/problems/secrets.js';
import { goalKey, linkSchemas, namedKeys, possibleNodes } from '../generate/nodes.js';
import { isSameSchema } from '../generate/same-schema.js';
import { loadSchema, loadSchemaFromValue } from '../load.js';
import { type ContractDocument, loadDocument } from '../load-document.js';
import { findChildSchemas } from '../lookup.js';
import type { Operation } from '../parts.js';
import type { Schema, SchemaBundle, SchemaNode } from '../schema.js';
import {
  type DiffAnswer,
  type DiffOptions,
  type DiffPart,
  type DiffSide,
  type DiffVerdict,
  sidePasses,
  type Witness,
} from './answer.js';
import { compareBundles, diffBundles } from './compare-schemas.js';
import { findCounterpart } from './differences.js';
import {
  acceptScalarsAsText,
  type MatchedMessage,
  matchMessages,
  type PartVersions,
  pairSchemas,
} from './match-parts.js';
import { Pairs } from './pairs.js';

/** The index 0 stands for the items of a list. */
function listChildKeys({ properties = {}, items }: SchemaNode): Key[] {
  return [...Object.keys(properties), ...(items ? [0] : [])];
}

/**
 * Finds the keys that an old input schema names and the new one does not. An open object still accepts such a key, so
 * no witness can show that it is no longer read. `visited` holds the pairs of definitions that earlier parts went
 * through. Below the root they are not listed again.
 */
function findDroppedKeys(oldRoot: Schema, newRoot: Schema, visited: Set<string>): string[] {
  const dropped: string[] = [];
  const queue: [Location, Schema, Schema][] = [[[], oldRoot, newRoot]];
  for (const [location, oldSchema, newSchema] of queue) {
    if (isSameSchema(oldSchema, newSchema)) continue;
    const newNodes = possibleNodes([newSchema]);
    const keptKeys = new Set(namedKeys(newNodes));
    const describesChildren = (node: SchemaNode): boolean => listChildKeys(node).length > 0;
    for (const oldNode of possibleNodes([oldSchema]).filter(describesChildren)) {
      // A node that only wraps others has no children to go into, so those that have some are tried first.
      const newNode =
        findCounterpart([oldNode], newNodes.filter(describesChildren), () => false) ??
        findCounterpart([oldNode], newNodes, () => false);
      // A branch that is gone is a break, and has a witness.
      if (!newNode) continue;
      const pairKey = goalKey([oldNode, newNode]);
      if (visited.has(pairKey) && location.length > 0) continue;
      visited.add(pairKey);
      for (const key of listChildKeys(oldNode)) {
        const [oldChild = false] = findChildSchemas(oldNode, key);
        const [newChild] = findChildSchemas(newNode, key);
        const isDropped = oldChild !== false && typeof key === 'string' && !keptKeys.has(key);
        if (isDropped) dropped.push(formatPath(indexesToWildcards([...location, key])));
        else if (newChild !== undefined) queue.push([[...location, key], oldChild, newChild]);
      }
    }
  }
  return dropped;
}

const WORST_FIRST: readonly DiffVerdict[] = ['breaks', 'breaks-on-undeclared-keys', 'no-break-found'];
/** The end of the name of a response that is no success. */
const OTHER_THAN_SUCCESS = / ([13-5]..|default)$/;

/** Several comparisons as one. A break that two media types of one part share is listed once. */
function mergeSides(sides: DiffSide[]): DiffSide {
  const all = sides.flatMap((side) => side.witnesses);
  const witnesses = uniqueBy(
    all,
    ({ part, reversed, undeclared, reason }) => `${part} ${reversed} ${undeclared} ${reason}`,
  );
  witnesses.sort((a, b) => Number(a.undeclared) - Number(b.undeclared));
  const undecided = [...new Set(sides.flatMap((side) => side.undecided ?? []))];
  const verdict = WORST_FIRST.find((worst) => sides.some((side) => side.verdict === worst)) ?? 'identical';
  return { verdict, witnesses, ...(undecided.length > 0 && { undecided }) };
}

/** In an envelope, "`query` may be missing" adds nothing to "`query.tenant` may be missing". */
function removeGroupWitnesses(witnesses: Witness[]): Witness[] {
  const outright = witnesses.filter(({ undeclared }) => !undeclared);
  const groups = new Set(outright.flatMap(({ path }) => /^(\w+)[.[]/.exec(path)?.[1] ?? []));
  return witnesses.filter(({ path }) => !groups.has(path));
}

function makePartWithoutWitness(name: string, verdict: DiffPart['verdict']): DiffPart {
  return { name, verdict, ok: verdict !== 'removed', witnesses: [] };
}

const isSameBundle = (a: SchemaBundle, b: SchemaBundle): boolean => isSameSchema(linkSchemas(a), linkSchemas(b));

class DocumentComparison {
  /** Every comparison so far, by its direction. */
  readonly sides = { oldReadsNew: [] as DiffSide[], newReadsOld: [] as DiffSide[] };
  private readonly pairs = new Pairs();
  private readonly visitedForDroppedKeys = new Set<string>();
  /** Many operations use the very same definition, which needs comparing only once. */
  private readonly cache = new Map<string, DiffSide>();

  constructor(
    private readonly kind: ContractDocument['kind'],
    private readonly options: DiffOptions,
  ) {}

  compareOperations(old: Operation, next: Operation | undefined): DiffPart[] {
    if (!next) return [makePartWithoutWitness(old.name, 'removed')];
    const parts = matchMessages(old, next).map((message) => this.compareMessage(message));
    if (this.kind !== 'tools' || old.description === next.description) return parts;
    const description = { old: old.description ?? null, new: next.description ?? null };
    return [{ ...makePartWithoutWitness(old.name, 'no-break-found'), description }, ...parts];
  }

  private compareMessage({ name, old = [], next = [], isNew }: MatchedMessage): DiffPart {
    const isToolInput = this.kind === 'tools' && (old[0] ?? next[0])?.direction === 'in';
    if (old.length === 0 && !isToolInput) return makePartWithoutWitness(name, 'added');
    if (next.length === 0) {
      // The tool is still there, but nothing says what it takes now.
      if (isToolInput) return { ...makePartWithoutWitness(name, 'no-break-found'), ok: false, undecided: ['$'] };
      // No caller depends on getting an error.
      return makePartWithoutWitness(name, OTHER_THAN_SUCCESS.test(name) ? 'no-break-found' : 'removed');
    }
    const all = pairSchemas(old, next);
    if (all.length === 0) return makePartWithoutWitness(name, isNew ? 'added' : 'no-break-found');

    const comparable = all.filter(({ isXml }) => !isXml);
    const changedXml = all.filter(({ isXml, old, next }) => isXml && !isSameBundle(old, next));
    const side = mergeSides([
      ...comparable.flatMap((versions) => this.compareSchemas(name, versions)),
      ...changedXml.map((versions) => this.judgeXmlBody(versions, comparable)),
    ]);
    const dropped = this.listDroppedKeys(comparable).filter((path) => !side.witnesses.some((one) => one.path === path));
    const notCompared = [...new Set(changedXml.map(({ part }) => part.mediaType as string))];
    return {
      name,
      ...side,
      ok: sidePasses(side, this.options),
      ...(dropped.length > 0 && { dropped }),
      ...(notCompared.length > 0 && { notCompared }),
    };
  }

  /** A changed XML body is undecided, unless the same two schemas were compared under another media type. */
  private judgeXmlBody({ part, old, next }: PartVersions, compared: PartVersions[]): DiffSide {
    const hasTwin = compared.some((other) => isSameBundle(other.old, old) && isSameBundle(other.next, next));
    const side: DiffSide = { verdict: 'no-break-found', witnesses: [], ...(!hasTwin && { undecided: ['$'] }) };
    this.sides[part.direction === 'in' ? 'newReadsOld' : 'oldReadsNew'].push(side);
    return side;
  }

  private listDroppedKeys(compared: PartVersions[]): string[] {
    const inputs = compared.filter(({ part }) => part.direction === 'in' && part.holds === 'body');
    const paths = inputs.flatMap(({ old, next }) =>
      findDroppedKeys(linkSchemas(old), linkSchemas(next), this.visitedForDroppedKeys),
    );
    return [...new Set(paths)];
  }

  /** One comparison, or with --both one for each direction. */
  private compareSchemas(name: string, { part, old, next }: PartVersions): DiffSide[] {
    const { direction, holds, mediaType } = part;
    return (this.options.both ? [false, true] : [false]).map((reversed) => {
      const oldIsWriter = (direction === 'in') !== reversed;
      const writer = oldIsWriter ? old : next;
      let reader = oldIsWriter ? next : old;
      if (holds === 'envelope') reader = acceptScalarsAsText(reader, writer);
      const key = goalKey([linkSchemas(writer), linkSchemas(reader)]);
      const found = getOrCreate(this.cache, key, () => compareBundles(writer, reader, this.options, this.pairs));

      const labels = { part: name, ...(mediaType && { mediaType }), ...(reversed && { reversed }) };
      const witnesses = holds === 'envelope' ? removeGroupWitnesses(found.witnesses) : found.witnesses;
      const side = { ...found, witnesses: witnesses.map((witness) => ({ ...witness, ...labels })) };
      this.sides[oldIsWriter ? 'newReadsOld' : 'oldReadsNew'].push(side);
      return side;
    });
  }
}

function diffDocuments(old: ContractDocument, next: ContractDocument, options: DiffOptions): DiffAnswer {
  const comparison = new DocumentComparison(old.kind, options);
  const oldKeys = new Set(old.operations.map(({ key }) => key));
  const newByKey = new Map(next.operations.map((operation) => [operation.key, operation]));
  const added = next.operations.filter(({ key }) => !oldKeys.has(key));
  const parts = [
    ...old.operations.flatMap((operation) => comparison.compareOperations(operation, newByKey.get(operation.key))),
    ...added.map(({ name }) => makePartWithoutWitness(name, 'added')),
  ];
  const oldReadsNew = mergeSides(comparison.sides.oldReadsNew);
  const newReadsOld = mergeSides(comparison.sides.newReadsOld);
  return { fourcell: 1, command: 'diff', ok: parts.every(({ ok }) => ok), oldReadsNew, newReadsOld, parts };
}

/** A schema itself, or the name of a JSON or YAML file that holds one or a whole document, as `diff` takes it. */
export type SchemaSource = object | boolean | string;

type Comparable = SchemaBundle | (ContractDocument & { name: string });

function toJsonText(schema: SchemaSource, name: string): string {
  try {
    return JSON.stringify(schema) ?? 'null';
  } catch (thrown) {
    const message = `${name} is not JSON: ${getErrorMessage(thrown).split('\n')[0]}`;
    throw new FourcellError('invalid-schema', message, 'Use plain numbers, and $ref where it refers to itself.');
  }
}

function loadContract(source: SchemaSource, name: string, warn: (text: string) => void): Comparable {
  if (typeof source !== 'string')
    return loadSchemaFromValue(parseJson(toJsonText(source, name)), name, { literal: true }).bundle;
  const loaded = loadDocument(source) ?? loadSchema(source, process.cwd(), { literal: true });
  loaded.warnings.forEach(warn);
  if ('bundle' in loaded && loaded.bundle.standard)
    warn(`${source} is compared by the JSON Schema that it gives, which leaves out its refinements`);
  return 'bundle' in loaded ? loaded.bundle : { ...loaded, name: source };
}

const describeKind = (contract: Comparable): string =>
  'kind' in contract ? { openapi: 'an OpenAPI document', tools: 'a tool set' }[contract.kind] : 'a schema';

/** Compares two schemas, two OpenAPI documents or two tool sets. */
export function diffSources(
  oldSource: SchemaSource,
  newSource: SchemaSource,
  options: DiffOptions,
  warn: (text: string) => void,
): DiffAnswer {
  const old = loadContract(oldSource, 'the old schema', warn);
  const next = loadContract(newSource, 'the new schema', warn);
  if (!('kind' in old) && !('kind' in next)) return diffBundles(old, next, options);
  if (!('kind' in old) || !('kind' in next) || old.kind !== next.kind) {
    const message = `${old.name} is ${describeKind(old)}, and ${next.name} is ${describeKind(next)}`;
    throw new FourcellError('usage', message, 'Give two of a kind, or name a part, as in "api.yaml#GET /orders 200".');
  }
  if (old.operations.length + next.operations.length === 0) {
    const message = `neither ${old.name} nor ${next.name} has ${old.kind === 'tools' ? 'a tool' : 'an operation'} to compare`;
    throw new FourcellError('invalid-schema', message, 'Name a schema, as in api.yaml#/components/schemas/Quote.');
  }
  return diffDocuments(old, next, options);
}

/** Compares two schemas or documents as `fourcell diff` does. A break is part of the answer; unusable input rejects. */
export async function diffSchemas(
  old: SchemaSource,
  next: SchemaSource,
  options: DiffOptions = {},
): Promise<DiffAnswer> {
  return maskValue(await diffSources(old, next, options, () => {}));
}
