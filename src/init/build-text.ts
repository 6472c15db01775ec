import type { Place } from '../fields/field.js';
import { sizeAt } from '../fields/units.js';
import { formatPath, isWildcard, type Path } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import { hasExact } from '../json/value.js';
import type { Helper } from './helpers-text.js';
import { oneLine, quoted } from './literal.js';
import { isIdentifier, payloadType, type TypedPath } from './payload-type.js';
import { divisorOf, largerOf, type NamedPair, type ReadingKind, readingKindOf } from './reading.js';
import { type Age, VERSIONS } from './sample.js';

/** Writes a call of a helper, and notes that it is needed. */
type HelperCall = (helper: Helper, ...args: (string | number)[]) => string;

const READING_TYPES: Readonly<Record<ReadingKind, string>> = {
  money: 'Money',
  instant: 'string',
  quantity: 'number',
  id: 'bigint',
  member: 'string',
  string: 'string',
  number: 'number',
  boolean: 'boolean',
  present: 'unknown',
};

/** Whether the builds must parse the JSON text themselves, because `JSON.parse` would round a value that they read. */
export function needsText(fields: readonly NamedPair[]): boolean {
  return fields.some((field) => {
    const kind = readingKindOf(field);
    return kind === 'id' || (kind === 'present' && field.columns[0].entries.some(({ value }) => hasExact(value)));
  });
}

const variableAt = (depth: number): string => (depth === 0 ? 'payload' : depth === 1 ? 'item' : `item${depth}`);

/** The expression for a path, from the item of the last list on it. */
function access(path: Path, optional: boolean, call: HelperCall): string {
  const keys = path.slice(path.findLastIndex(isWildcard) + 1) as string[];
  return keys.reduce(
    (object, key, i) => {
      if (key in Object.prototype) return call('own', object, quoted(key));
      const sure = i === 0 && !optional;
      return object + (isIdentifier(key) ? `${sure ? '.' : '?.'}${key}` : `${sure ? '' : '?.'}[${quoted(key)}]`);
    },
    variableAt(path.filter(isWildcard).length),
  );
}

function valueText(field: NamedPair, age: Age, asText: boolean, call: HelperCall): string {
  const place = field.places[age];
  const at = (helper: Helper, path: Path = place.path): string =>
    call(helper, access(path, field.optional, call), quoted(formatPath(path)));
  const kind = readingKindOf(field);
  const number = (): string => (place.asString ? at('decimal') : at('number'));
  if (kind === 'money') {
    const currency = place.currencyPath ? at('string', place.currencyPath) : quoted(place.currency as string);
    return call('money', number(), quoted(place.unit as string), currency);
  }
  if (kind === 'instant') {
    if (place.unit === 'rfc3339') return call('instant', at('rfc3339'));
    const perSecond = Math.round(1 / Number(sizeAt(place, undefined)));
    const count = asText && perSecond > 1000 && !place.asString ? `Number(${at('id')})` : number();
    return call('instant', count + (perSecond === 1 ? ' * 1000' : perSecond === 1000 ? '' : ` / ${perSecond / 1000}`));
  }
  if (kind === 'member') {
    const members = oneLine(stringify(Object.entries(place.values ?? {})));
    return call('member', access(place.path, field.optional, call), quoted(formatPath(place.path)), members);
  }
  if (kind !== 'quantity') return at(kind);
  const { unit } = largerOf(field);
  const amount = call('divide', number(), divisorOf(field, age));
  return unit ? `{ value: ${amount}, unit: ${quoted(unit)} }` : amount;
}

/** Wraps what is made of a field's value in a step for each list on the way to it, and for each gap that it may have. */
function throughLists(
  { places, optional }: NamedPair,
  age: Age,
  innermost: string,
  inList: (inner: string, list: Path, depth: number) => string,
  orNull: (inner: string, path: Path) => string,
): string {
  const { path } = places[age];
  const lists = path.flatMap((step, i) => (isWildcard(step) ? [path.slice(0, i)] : []));
  const guarded = (inner: string, at: Path): string => (optional && at.length > 0 ? orNull(inner, at) : inner);
  return lists.reduceRight((inner, list, n) => guarded(inList(inner, list, n + 1), list), guarded(innermost, path));
}

function readingType(field: NamedPair): string {
  const kind = readingKindOf(field);
  const type = kind === 'quantity' && largerOf(field).unit ? '{ value: number; unit: string }' : READING_TYPES[kind];
  return throughLists(
    field,
    0,
    type,
    (inner) => `Array<${inner}>`,
    (inner) => `${inner} | null`,
  );
}

function readingText(field: NamedPair, age: Age, asText: boolean, call: HelperCall): string {
  return throughLists(
    field,
    age,
    valueText(field, age, asText, call),
    (inner, list, depth) =>
      `${call('list', access(list, field.optional, call), quoted(formatPath(list)))}.map((${variableAt(depth)}) => ${inner.startsWith('{') ? `(${inner})` : inner})`,
    (inner, path) => `${access(path, true, call)} == null ? null : ${inner}`,
  );
}

function pathsRead(field: NamedPair, age: Age): TypedPath[] {
  const { path, currencyPath }: Place = field.places[age];
  const { type: given } = field.columns[age];
  const kind = readingKindOf(field);
  const type = kind === 'present' ? 'unknown' : kind === 'id' && given === 'number' ? 'number | bigint' : given;
  return [
    { path, type: field.optional ? `${type} | null` : type },
    ...(currencyPath ? [{ path: currencyPath, type: 'string' }] : []),
  ];
}

/** The starter build of one version. The helpers that it calls are added to `used`. */
export function buildText(fields: readonly NamedPair[], age: Age, used: Set<Helper>): string {
  const imports = new Set<string>();
  const call: HelperCall = (helper, ...args) => {
    used.add(helper);
    imports.add(helper);
    return `${helper}(${args.join(', ')})`;
  };
  const asText = needsText(fields);
  const parsing = asText ? `  const payload: Payload = ${call('parse', 'text')};\n` : '';
  const readings = fields.map((field) => `    ${field.name}: ${readingText(field, age, asText, call)},\n`);
  const names = [...imports].sort().concat(imports.has('money') ? 'type Money' : []);
  return `// A starter for the code that reads ${VERSIONS[age]}. Call your own code here, and return what it understood.
import { ${names.join(', ')} } from './read.js';

type Payload = ${payloadType(fields.flatMap((field) => pathsRead(field, age)))};

interface Reading {
${fields.map((field) => `  ${field.name}: ${readingType(field)};\n`).join('')}}

export default function read(${asText ? 'text: string' : 'payload: Payload'}): Reading {
${parsing}  return {
${readings.join('')}  };
}
`;
}
