// Finds the changes after which a payload is still valid but is read differently: a default, the way a parameter is
// written, the encoding of a text, or the values that a service knows. Only whole documents keep these keywords.

import { equal } from '../../base/json/compare.js';
import { show, stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { formatList } from '../../base/problems/words.js';
import { fitsAll } from '../generate/fits.js';
import { flattenAllOf, type Goal, negate, possibleNodes } from '../generate/nodes.js';
import { isSameSchema } from '../generate/same-schema.js';
import type { Solver } from '../generate/solver.js';
import type { Schema, SchemaNode, SchemaType, ValueMeaning } from '../schema.js';
import { makeDeclaredSchema } from './declared.js';
import type { SchemaDifference } from './differences.js';

type MeaningChange = Pick<SchemaDifference, 'failing' | 'keyword' | 'misreading'>;

const ANY_TEXT: SchemaNode = { type: ['string'] };

const STYLES: [keyword: 'scalarStyle' | 'arrayStyle' | 'objectStyle', types: SchemaType[]][] = [
  ['scalarStyle', ['string', 'number', 'boolean']],
  ['arrayStyle', ['array']],
  ['objectStyle', ['object']],
];

/** What a goal says for one keyword: the outermost value that is sure to apply, or else that of each branch. */
function readValues<T>(goal: Goal, read: (node: SchemaNode) => T | undefined): T[] {
  const isGiven = (value: T | undefined): value is T => value !== undefined;
  const sure = flattenAllOf(goal).map(read).find(isGiven);
  return sure === undefined ? possibleNodes(goal).map(read).filter(isGiven) : [sure];
}

function readMeanings<K extends keyof ValueMeaning>(goal: Goal, keyword: K): Required<ValueMeaning>[K][] {
  return readValues(goal, ({ meaning }) => meaning?.[keyword]) as Required<ValueMeaning>[K][];
}

const lacks = (values: Json[], wanted: Json): boolean => !values.some((value) => equal(value, wanted));
const usesFormat = (goal: Goal, name: string): boolean => possibleNodes(goal).some(({ format }) => format === name);

/** A default that is added breaks no promise. Nor does it matter that `null` is no longer given as the default. */
function* compareDefaults(writer: Goal, reader: Goal): Generator<MeaningChange> {
  const readerDefaults = readMeanings(reader, 'default');
  const writerDefault = readMeanings(writer, 'default').find((value) => lacks(readerDefaults, value));
  if (writerDefault === undefined || (writerDefault === null && readerDefaults.length === 0)) return;
  const readerBehaviour = readerDefaults.length > 0 ? `assumes ${show(readerDefaults[0])}` : 'has no default';
  yield {
    failing: [],
    keyword: 'default',
    misreading: `left out, it means ${show(writerDefault)}, but the reader ${readerBehaviour}`,
  };
}

function* compareKnownValues(writer: Goal, reader: Goal): Generator<MeaningChange> {
  const known = readMeanings(reader, 'knownValues').flat();
  if (known.length === 0) return;
  const sent = readValues(writer, (node) => node.meaning?.knownValues ?? node.enum).flat();
  const unknown = sent.filter((value) => value !== null && lacks(known, value));
  if (unknown.length === 0) return;
  const shown = unknown.map((value) => show(value, 30));
  const misreading = `the reader's x-extensible-enum does not list ${formatList(shown, 'or', 8)}`;
  yield { failing: [{ enum: unknown }], keyword: 'knownValues', misreading };
}

function* compareStyles(writer: Goal, reader: Goal): Generator<MeaningChange> {
  const describe = (style: string | undefined): string => (style ? `the style "${style}"` : 'the default style');
  for (const [keyword, type] of STYLES) {
    const [written] = readMeanings(writer, keyword);
    const [expected] = readMeanings(reader, keyword);
    if (written === expected) continue;
    const misreading = `it is written in ${describe(written)}, but the reader expects ${describe(expected)}`;
    yield { failing: [{ type }], keyword, misreading };
  }
}

/** OpenAPI 3.0 says `format: byte` and `format: binary` where 3.1 has these two keywords. */
function* compareContentTypes(writer: Goal, reader: Goal): Generator<MeaningChange> {
  const [encoding] = readMeanings(writer, 'contentEncoding');
  const [expectedEncoding] = readMeanings(reader, 'contentEncoding');
  const written = encoding ?? (usesFormat(writer, 'byte') ? 'base64' : 'plain text');
  const expected = expectedEncoding ?? (usesFormat(reader, 'byte') ? 'base64' : 'plain text');
  if (encoding !== expectedEncoding && written !== expected) {
    const misreading = `it is written as ${written}, but the reader expects ${expected} (contentEncoding)`;
    yield { failing: [ANY_TEXT], keyword: 'contentEncoding', misreading };
  }

  const accepted = readMeanings(reader, 'contentMediaType');
  if (accepted.length === 0 || accepted.includes('application/octet-stream')) return;
  const sentTypes = readMeanings(writer, 'contentMediaType');
  const other = sentTypes.length === 0 ? 'anything' : sentTypes.find((type) => lacks(accepted, type));
  if (other === undefined) return;
  const misreading = `it may hold ${other}, but the reader expects ${formatList(accepted, 'or')} (contentMediaType)`;
  yield { failing: [ANY_TEXT], keyword: 'contentMediaType', misreading };
}

/** Looks for JSON that the writer's text may hold and the reader's may not. */
function* compareContentSchemas(solver: Solver, writer: Goal, reader: Goal): Generator<MeaningChange> {
  const [written = true] = readValues(writer, (node) => node.contentSchema);
  const [expected = true] = readValues(reader, (node) => node.contentSchema);
  if (expected === true || isSameSchema(written, expected)) return;
  const { limitsReached } = solver;
  const content = solver.solve([written, negate(expected), makeDeclaredSchema(written)]);
  if (content === undefined) {
    // With no `misreading`, no payload can prove this difference, so it is reported as undecided.
    if (solver.limitsReached > limitsReached) yield { failing: [ANY_TEXT], keyword: 'contentSchema' };
    return;
  }
  const isBase64 = readMeanings(writer, 'contentEncoding').includes('base64');
  const text = Buffer.from(stringify(content)).toString(isBase64 ? 'base64' : 'utf8');
  const misreading = `it may hold ${show(content)}, which the reader's contentSchema refuses`;
  yield { failing: [fitsAll(text, writer) ? { enum: [text] } : ANY_TEXT], keyword: 'contentSchema', misreading };
}

/** The ways in which the reader may misread a value itself. Its keys and items are compared separately. */
export function findMisreadings(solver: Solver, writer: Goal, reader: Schema): SchemaDifference[] {
  const hasMeaning = possibleNodes([...writer, reader]).some((node) => node.meaning ?? node.contentSchema);
  // A key that one side knows nothing of is reported as a whole.
  if (!hasMeaning || reader === false || writer.length === 0) return [];
  return [
    ...compareDefaults(writer, [reader]),
    ...compareKnownValues(writer, [reader]),
    ...compareStyles(writer, [reader]),
    ...compareContentTypes(writer, [reader]),
    ...compareContentSchemas(solver, writer, [reader]),
  ].map((found) => ({ ...found, nodes: flattenAllOf(writer), refusingSchema: reader }));
}
