import type { Embedded } from '../fields/field.js';
import { sizeAt } from '../fields/units.js';
import { type Age, VERSIONS } from '../infer/both.js';
import type { NamedPair } from '../infer/fields.js';
import { oneLine } from '../infer/yaml-text.js';
import { contains, type Path } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import { hasExact, type Json } from '../json/value.js';
import { largerOf, readingKindOf, routeOf, sizeOf } from './reading.js';

/** Whether the builds must parse the JSON text themselves, because `JSON.parse` would round a value that they read. */
export function needsText(fields: readonly NamedPair[]): boolean {
  return fields.some((field) => {
    const kind = readingKindOf(field);
    return kind === 'id' || (kind === 'present' && field.columns[0].entries.some(({ value }) => hasExact(value)));
  });
}

/** The keys of the `ValuePlace` in `readerText` that say how a value is written. */
function formOf(field: NamedPair, age: Age): object {
  const [place, is] = [field.places[age], readingKindOf(field)];
  const { unit, zone = '', offset, values } = place;
  if (is === 'money') return { unit };
  if (unit === 'rfc3339' || unit === 'local') return { zone };
  if (is === 'instant') return { per: Math.round(1 / Number(sizeAt(place, undefined))) / 1000 };
  if (is !== 'quantity') return { members: values && Object.entries(values) };
  return { per: sizeOf(largerOf(field)).div(sizeOf(place)).toNumber(), offset, unit: largerOf(field).unit };
}

function placeText(field: NamedPair, age: Age, embedded: readonly Embedded[]): string {
  const { path, currency, currencyPath, absentAs, asString } = field.places[age];
  const through = (at: Path, steps: readonly unknown[] = at): unknown[] =>
    steps.flatMap((step, i) => {
      const string = embedded.find((one) => one.path.length === i + 1 && contains(one.path, at));
      return string ? [step, { holds: string.as }] : [step];
    });
  const keys = Object.entries({
    path: through(path, routeOf(field, age)),
    is: readingKindOf(field),
    optional: field.optional || undefined,
    absentAs,
    text: asString,
    ...formOf(field, age),
    currency: currencyPath ? through(currencyPath) : currency,
  }).filter(([, value]) => value !== undefined);
  return oneLine(`{ ${keys.map(([key, value]) => `${key}: ${stringify(value as Json)}`).join(', ')} }`);
}

/** The starter build of one version. */
export function buildText(fields: readonly NamedPair[], age: Age, embedded: readonly Embedded[]): string {
  const asText = needsText(fields);
  const lineOf = (field: NamedPair): string =>
    `    ${field.name}: valueAt(payload, '${field.name}', ${placeText(field, age, embedded)}),\n`;
  return `// A starter for the code that reads ${VERSIONS[age]}. Call your own code here, and return what it understood.
import { ${asText ? 'parse, ' : ''}valueAt } from './read.js';

export default function read(${asText ? 'text: string' : 'payload: unknown'}) {
${asText ? '  const payload = parse(text);\n' : ''}  return {
${fields.map(lineOf).join('')}  };
}
`;
}
