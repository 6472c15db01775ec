import { detailsOf } from '../evidence/explain.js';
import { isDecimalText } from '../json/decimal.js';
import { formatPath } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import type { RoutedCell } from '../judge/claims.js';
import { wholeFixture } from '../judge/fixture.js';
import type { Details, Problem } from '../problems/catalogue.js';
import { wordProblem } from '../problems/catalogue.js';
import { list } from '../problems/words.js';
import type { Build } from '../project/project.js';
import type { ChangeKind } from './answer.js';
import type { Changed } from './changed.js';
import { defaultOf } from './changes.js';
import { retyped } from './conversions.js';
import type { Shape } from './shape.js';
import type { Tried } from './witnesses.js';

function whatChanged({ kind, old, next, moved, detail, inner = [], standIn, left }: Changed, name: string): string {
  const version = name === 'new' ? 'the new version' : name;
  const within = inner.filter((change) => change.kind !== 'added').map((change) => `\`${change.old.key ?? '[*]'}\``);
  if (standIn)
    return `\`${formatPath(old.path)}\` gives way to \`${formatPath(standIn.path)}\` in some payloads of ${version}`;
  const [path, place] = [`\`${formatPath(old.path)}\``, `\`${formatPath(next.path)}\``];
  if (kind === 'removed')
    return `${path} is ${left === undefined ? 'gone' : stringify(left)} in ${version}${moved ? `, and seems to have moved to ${place}` : ''}${within.length > 0 ? `, with a change to ${list(within, 'and', 3)}` : ''}`;
  if (kind === 'added') return `${path} is new in ${version}`;
  if (kind === 'retyped') return `${path} changes from ${detail} in ${version}`;
  return kind === 'optional'
    ? `${detail?.replace('it', path)} in ${version}`
    : `${path} ${kind === 'scaled' ? 'is ' : ''}${detail} in ${version}`;
}

const CURES: Readonly<Record<ChangeKind, string>> = {
  removed: 'Make the code read the value from its new place, or do without it.',
  added: 'Make the code ignore keys that it does not know.',
  retyped: 'Make the code accept both types.',
  values: 'Make the code handle the member, or refuse those that it does not know.',
  optional: 'Make the code refuse a payload that lacks the value, or read it as its default.',
  scaled: 'Make the code tell the two units apart.',
  differs: '',
};

/** Why a witness fails, in the user's terms. */
export function changeProblem(cell: RoutedCell, change: Changed, { payload, found, untold }: Tried): Problem {
  const cause = whatChanged(change, cell.version);
  const details = detailsOf(cell, wholeFixture('change', payload, payload, `now that ${cause}`), found) as Details;
  const other =
    cell.project.file === ''
      ? 'To test an adapter instead, give the same arguments to "fourcell init".'
      : 'Or declare it under fields, and bridge it with an adapter.';
  const hint = `${CURES[change.kind]} ${other}`;
  if (untold && found.verdict.outcome === 'wrong') {
    return {
      code: 'unknown-member',
      message: `${cause}, and ${details.who} takes that for any unknown value: it read ${details.reading}`,
      hint,
    };
  }
  const { message } = wordProblem({
    ...details,
    code: details.code === 'invented' || details.code === 'list-changed' ? 'wrong-reading' : details.code,
    cause,
  });
  return { code: found.verdict.outcome === 'error' ? 'error' : 'change-misread', message, hint };
}

export function staleReadProblem(build: Build, { old, next, moved }: Changed): Problem {
  const [path, place] = [formatPath(old.path), formatPath(next.path)];
  return {
    code: 'reads-removed-key',
    message: `${build.id} still reads \`${path}\`, which ${build.reads} no longer has${moved ? `, and never reads \`${place}\`` : ''}`,
    hint: moved ? `Make it read ${place}.` : 'Make it do without that key, or put the key back in the version.',
  };
}

/** A line for `fields` that would declare a change, where one could. */
export function declarationOf(
  { kind, old, next, moved, factor, gaps, reembedded, left }: Changed,
  from: string,
  to: string,
): string | undefined {
  if (kind === 'added' || kind === 'values' || kind === 'differs' || reembedded) return undefined;
  // A blank old spelling beside the new one is a conflict to a field.
  if (left !== undefined) return undefined;
  const word = (text: string): string =>
    /^[a-z_][\w.-]*$/i.test(text) && !/^(null|true|false)$/.test(text) ? text : JSON.stringify(text);
  const isText = (shape: Shape, other: Shape): boolean =>
    shape.examples.every((value) => typeof value === 'string' && isDecimalText(value)) &&
    other.types.includes('number');
  const place = (shape: Shape, other: Shape, scale: number | undefined): string => {
    const truths = shape.types.includes('boolean')
      ? [true, false]
      : [true, false].map((truth) => retyped(truth, shape.examples[0]));
    const isFlag = kind === 'retyped' && [shape, other].some(({ types }) => types.includes('boolean'));
    const more = isFlag
      ? [`values: { "yes": ${stringify(truths[0])}, "no": ${stringify(truths[1])} }`]
      : [...(scale ? [`scale: ${scale}`] : []), ...(isText(shape, other) ? ['as: string'] : [])];
    return more.length > 0
      ? `{ path: ${word(formatPath(shape.path))}, ${more.join(', ')} }`
      : word(formatPath(shape.path));
  };
  const places = [
    `${word(from)}: ${place(old, next, factor?.times)}`,
    ...(kind !== 'removed' || moved ? [`${word(to)}: ${place(next, old, factor?.per)}`] : []),
  ];
  // Two places that say the same would cover the change and declare nothing.
  if (!gaps && kind !== 'removed' && place(old, next, factor?.times) === place(next, old, factor?.per))
    return undefined;
  const stands = gaps && defaultOf(next);
  const isOptional =
    gaps !== undefined ||
    old.values.includes(null) ||
    (old.isNamed && !old.isRequired) ||
    old.values.length < (old.parent?.objects.length ?? 0);
  const absence = stands !== undefined ? `, default: ${stringify(stands)}` : isOptional ? ', optional: true' : '';
  return `${word(old.path.findLast((step) => typeof step === 'string') ?? 'value')}: { at: { ${places.join(', ')} }${absence} }`;
}
