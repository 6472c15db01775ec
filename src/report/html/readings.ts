// Draws the expected and the actual reading side by side, with the lines that differ marked.
import { diffArrays } from 'diff';
import { stringify } from '../../json/stringify.js';
import { isObject, type Json } from '../../json/value.js';
import { escapeMarkup } from '../entities.js';
import type { Exhibit, Readings } from '../outline/blocks.js';
import { type CallPair, selectCallPairs } from '../outline/call-pairs.js';
import type { Room } from '../outline/room.js';
import { escapeControls } from '../terminal/style.js';
import { EXPECTED_REFUSALS } from '../wording.js';
import { exhibitToHtml, joinHtml, renderFigure, textToHtml } from './text.js';

/** With more changed lines than this, lines are compared by position and not aligned. */
const MOST_EDITS = 100;

/** Puts the keys of `value` in the order that `model` has them in, because the order of keys is no difference. */
function orderKeysLike(model: Json | undefined, value: Json): Json {
  if (Array.isArray(value)) return Array.isArray(model) ? value.map((item, i) => orderKeysLike(model[i], item)) : value;
  if (!isObject(value) || !isObject(model)) return value;
  const keys = new Set([...Object.keys(model).filter((key) => Object.hasOwn(value, key)), ...Object.keys(value)]);
  return Object.fromEntries([...keys].map((key) => [key, orderKeysLike(model[key], value[key] as Json)]));
}

/** The indented JSON of a value, by line. Empty for no value. */
const splitJsonLines = (value: Json | undefined, model?: Json): string[] =>
  value === undefined ? [] : stringify(orderKeysLike(model, value), 2).split('\n');

/** For each of `lines`, whether `otherLines` lacks it. A comma at the end is no difference. */
function findChangedLines(lines: readonly string[], otherLines: readonly string[]): boolean[] {
  const dropComma = (line: string): string => line.replace(/,$/, '');
  const own = lines.map(dropComma);
  const other = otherLines.map(dropComma);
  const parts = diffArrays(other, own, { maxEditLength: MOST_EDITS });
  if (!parts) return own.map((line, i) => line !== other[i]);
  return parts.flatMap(({ added, removed, value }) => (removed ? [] : value.map(() => added)));
}

/** With no `otherLines`, nothing is marked. */
function markChangedLines(lines: readonly string[], otherLines: readonly string[] | undefined): string {
  const isChanged = otherLines ? findChangedLines(lines, otherLines) : [];
  const escaped = lines.map((line) => escapeMarkup(escapeControls(line)));
  return escaped.map((line, i) => (isChanged[i] ? `<mark>${line}</mark>` : line)).join('\n');
}

function callPairToHtml(room: Room, { expected, actual, urlDiffers }: CallPair): string {
  const fitBody = (call: Exhibit): Json | undefined =>
    'json' in call ? room.fitJson(call.json, call.other) : undefined;
  const expectedBody = fitBody(expected);
  const expectedLines = splitJsonLines(expectedBody);
  const actualLines = splitJsonLines(fitBody(actual), expectedBody);
  const renderCall = (call: Exhibit, lines: string[], otherLines: string[]): string => {
    if (!('json' in call)) return exhibitToHtml(room, call);
    const label = textToHtml(room, call.label);
    return renderFigure(urlDiffers ? `<mark>${label}</mark>` : label, markChangedLines(lines, otherLines));
  };
  return `<div class="pair">${renderCall(expected, expectedLines, actualLines)}${renderCall(actual, actualLines, expectedLines)}</div>`;
}

function wholeReadingsToHtml(room: Room, { outcome, expected, wanted, actual, message }: Readings): string {
  // Readings that count as the same can still differ as text, so only those of a wrong outcome are compared.
  const isCompared = (outcome === 'wrong' || outcome === 'lossy') && expected !== undefined && actual !== undefined;
  const fitReading = (reading: Json | undefined, other: Json | undefined): Json | undefined =>
    reading === undefined ? undefined : room.fitJson(reading, isCompared ? other : undefined);
  const expectedPart = fitReading(expected, actual);
  const expectedLines = splitJsonLines(expectedPart);
  const actualLines = splitJsonLines(fitReading(actual, expected), expectedPart);
  const renderNote = (text: string): string => `<i>${textToHtml(room, text)}</i>`;

  let left = markChangedLines(expectedLines, isCompared ? actualLines : undefined);
  if (wanted) {
    const intact = isCompared ? `\n${renderNote('Intact, the payload reads:')}\n${left}` : '';
    left = renderNote(`${EXPECTED_REFUSALS[wanted].replace(/^a/, 'A')}.`) + intact;
  }
  const right = markChangedLines(actualLines, isCompared ? expectedLines : undefined);
  const whyNoReading = `${outcome === 'unverified' ? 'no recorded answer' : outcome}${message ? `: ${message}` : ''}`;
  return joinHtml(
    '<div class="pair">',
    renderFigure('Expected', left || renderNote('No reading is known to be right.')),
    renderFigure('Actual', right || renderNote(whyNoReading)),
    '</div>',
  );
}

/** If outgoing calls differ, those are shown, and the whole readings are folded below them. */
export function readingsToHtml(room: Room, readings: Readings): string {
  const { pairs, rest } = selectCallPairs(readings);
  const whole = wholeReadingsToHtml(room, readings);
  if (pairs.length === 0) return whole;
  return joinHtml(
    ...pairs.map((pair) => callPairToHtml(room, pair)),
    rest && `<p class="cut">${rest}</p>`,
    `<details class="fold"><summary>The whole readings</summary>${whole}</details>`,
  );
}
