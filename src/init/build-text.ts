// Renders a starter build: a small TypeScript consumer that reads each drafted field with `findValueAtPath` of `read.ts`.

import type { Embedded } from '../fields/field.js';
import { DRAFT_VERSIONS, OLD, type SideIndex } from '../infer/both.js';
import type { NamedMatch } from '../infer/fields.js';
import { escapeUnprintable } from '../infer/yaml-text.js';
import { contains, type Path } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import { hasExact } from '../json/value.js';
import { chooseReadingKind, getUnitSize, listReadingSteps, pickPlaceWithLargerUnit } from './reading.js';

/** Whether the builds must parse the JSON text themselves, because `JSON.parse` would round a value that they read. */
export function needsRawText(fields: readonly NamedMatch[]): boolean {
  return fields.some((field) => {
    const kind = chooseReadingKind(field);
    return kind === 'id' || (kind === 'present' && field.columns[OLD].entries.some(({ value }) => hasExact(value)));
  });
}

/** The options of `findValueAtPath` that say in which unit or spelling a value is written. */
function getUnitOptions(field: NamedMatch, side: SideIndex): object {
  const place = field.places[side];
  const kind = chooseReadingKind(field);
  const { unit, zone = '', offset, values } = place;
  if (kind === 'money') return { unit };
  if (unit === 'rfc3339' || unit === 'local') return { zone };
  if (kind === 'instant') return { per: Math.round(1 / getUnitSize(place).toNumber()) / 1000 };
  if (kind !== 'quantity') return { members: values && Object.entries(values) };
  const larger = pickPlaceWithLargerUnit(field);
  return { per: getUnitSize(larger).div(getUnitSize(place)).toNumber(), offset, unit: larger.unit };
}

function renderOptions(field: NamedMatch, side: SideIndex, embedded: readonly Embedded[]): string {
  const { path, currency, currencyPath, absentAs, asString } = field.places[side];
  const addDecodingSteps = (fullPath: Path, steps: readonly unknown[] = fullPath): unknown[] =>
    steps.flatMap((step, i) => {
      const string = embedded.find(
        (candidate) => candidate.path.length === i + 1 && contains(candidate.path, fullPath),
      );
      return string ? [step, { holds: string.as }] : [step];
    });
  const options = Object.entries({
    path: addDecodingSteps(path, listReadingSteps(field, side)),
    is: chooseReadingKind(field),
    optional: field.optional || undefined,
    absentAs,
    text: asString,
    ...getUnitOptions(field, side),
    currency: currencyPath ? addDecodingSteps(currencyPath) : currency,
  }).filter(([, value]) => value !== undefined);
  return escapeUnprintable(`{ ${options.map(([key, value]) => `${key}: ${stringify(value)}`).join(', ')} }`);
}

export function renderStarterBuild(fields: readonly NamedMatch[], side: SideIndex, embedded: Embedded[]): string {
  const takesText = needsRawText(fields);
  const renderField = (field: NamedMatch): string =>
    `    ${field.name}: valueAt(payload, '${field.name}', ${renderOptions(field, side, embedded)}),\n`;
  return `// A starter for the code that reads ${DRAFT_VERSIONS[side]}. Call your own code here, and return what it understood.
import { ${takesText ? 'parse, ' : ''}valueAt } from './read.js';

export default function read(${takesText ? 'text: string' : 'payload: unknown'}) {
${takesText ? '  const payload = parse(text);\n' : ''}  return {
${fields.map(renderField).join('')}  };
}
`;
}
