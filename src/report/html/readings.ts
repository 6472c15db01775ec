import { diffArrays } from 'diff';
import { stringify } from '../../json/stringify.js';
import { isObject, type Json } from '../../json/value.js';
import { entities } from '../entities.js';
import type { Readings } from '../outline/blocks.js';
import { type CallPair, firstCallPairs } from '../outline/call-pairs.js';
import type { Room } from '../outline/room.js';
import { safe } from '../terminal/style.js';
import { WANTED } from '../wording.js';
import { exhibitHtml, figure, joined, plain } from './text.js';

const MOST_EDITS = 100;

/** `value` with its keys in the order of `model`'s, since that order is no difference. */
function orderedAs(model: Json | undefined, value: Json): Json {
  if (Array.isArray(value)) return Array.isArray(model) ? value.map((item, i) => orderedAs(model[i], item)) : value;
  if (!isObject(value) || !isObject(model)) return value;
  const keys = new Set([...Object.keys(model).filter((key) => Object.hasOwn(value, key)), ...Object.keys(value)]);
  return Object.fromEntries([...keys].map((key) => [key, orderedAs(model[key], value[key] as Json)]));
}

/** Whether each line differs. Where there are too many changes to align, lines pair up in order. */
function differing(own: readonly string[], other: readonly string[]): (at: number) => boolean {
  const [mine = [], theirs = []] = [own, other].map((lines) => lines.map((line) => line.replace(/,$/, '')));
  const parts = diffArrays(theirs, mine, { maxEditLength: MOST_EDITS });
  if (!parts) return (at) => mine[at] !== theirs[at];
  const changed = parts.flatMap(({ added, removed, value }) => (removed ? [] : value.map(() => added)));
  return (at) => changed[at] === true;
}

function reading(own: readonly string[], other: readonly string[] | undefined): string {
  const differs = other && differing(own, other);
  return own
    .map((line, at) => (differs?.(at) ? `<mark>${entities(safe(line))}</mark>` : entities(safe(line))))
    .join('\n');
}

function callHtml(room: Room, { expected, actual, urlDiffers }: CallPair): string {
  const pair = [expected, actual];
  const [right, wrong] = pair.map((call) => ('json' in call ? room.json(call.json, call.other) : undefined));
  const bodies = [right, wrong && orderedAs(right, wrong)].map((json) =>
    json === undefined ? undefined : stringify(json, 2).split('\n'),
  );
  const sides = pair.map((call, i) => {
    const own = bodies[i];
    const label = urlDiffers ? `<mark>${plain(room, call.label)}</mark>` : plain(room, call.label);
    return own ? figure(label, reading(own, bodies[1 - i] ?? [])) : exhibitHtml(room, call);
  });
  return `<div class="pair">${sides.join('')}</div>`;
}

/** The expected and the actual reading, side by side. Where outgoing calls differ, those come first. */
export function readingsHtml(room: Room, readings: Readings): string {
  const { pairs, rest } = firstCallPairs(readings);
  const calls = pairs.map((pair) => callHtml(room, pair));
  const whole = wholeHtml(room, readings);
  if (calls.length === 0) return whole;
  return joined(
    ...calls,
    rest && `<p class="cut">${rest}</p>`,
    `<details class="fold"><summary>The whole readings</summary>${whole}</details>`,
  );
}

function wholeHtml(room: Room, { outcome, expected, wanted, actual, message }: Readings): string {
  // Readings that count as the same can still differ as text.
  const compare = outcome === 'wrong' || outcome === 'lossy';
  const part = (own: Json | undefined, other: Json | undefined): Json | undefined =>
    own === undefined ? undefined : room.json(own, compare ? other : undefined);
  const [should, did] = [part(expected, actual), part(actual, expected)];
  const [left, right] = [should, did === undefined ? undefined : orderedAs(should, did)].map((json) =>
    json === undefined ? undefined : stringify(json, 2).split('\n'),
  );
  const side = (own: string[], other: string[] | undefined): string => reading(own, compare ? other : undefined);
  const words = (text: string): string => `<i>${plain(room, text)}</i>`;
  const intact = left && right && compare ? `\n${words('Intact, the payload reads:')}\n${side(left, right)}` : '';
  const shouldRead = left ? side(left, right) : words('No reading is known to be right.');
  const failure = `${outcome === 'unverified' ? 'no recorded answer' : outcome}${message ? `: ${message}` : ''}`;
  return joined(
    '<div class="pair">',
    figure('Expected', wanted ? words(`${WANTED[wanted]}.`.replace('a', 'A')) + intact : shouldRead),
    figure('Actual', right ? side(right, left) : words(failure)),
    '</div>',
  );
}
