// The small pieces of the HTML page: text, links, figures, and two readings side by side. Users' text reaches the page
// only through `textToHtml`, `proseToHtml` and `escapeMarkup`.

import { diffArrays } from 'diff';
import { stringify } from '../../../base/json/text.js';
import { isObject, type Json } from '../../../base/json/value.js';
import { escapeControls, escapeMarkup } from '../escape.js';
import {
  ADVICE_PREFIXES,
  EXPECTED_REFUSALS,
  type Exhibit,
  isAdvice,
  type Readings,
  SIGNS,
  type Span,
  type Tone,
} from '../outline/blocks.js';
import { type CallPair, selectCallPairs } from '../outline/call-pairs.js';
import type { SizeBudget } from '../outline/size-budget.js';

export const joinHtml = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n');

export const textToHtml = (budget: SizeBudget, text: string): string => escapeMarkup(budget.fitLine(text));

/** As `textToHtml`, but what is in backticks becomes code. */
export const proseToHtml = (budget: SizeBudget, text: string): string =>
  textToHtml(budget, text).replace(/`([^`]+)`/g, '<code>$1</code>');

/** Screen readers skip a sign, because the words beside it say the same. U+FE0E keeps it from becoming an emoji. */
export const renderSign = (tone: Tone): string => `<span class="sign" aria-hidden="true">${SIGNS[tone]}\ufe0e</span>`;

export const renderRestNote = (rest: string, tag: string = 'p'): string =>
  rest && `<${tag} class="cut">${rest} left out.</${tag}>`;

const renderLink = (anchor: string, html: string): string => `<a href="#${escapeMarkup(anchor)}">${html}</a>`;

export function spanToHtml(budget: SizeBudget, span: Span): string {
  if (typeof span === 'string') return proseToHtml(budget, span);
  const { text, as: style, to, lead } = span;
  if (to) return renderLink(to, spanToHtml(budget, { text, as: style }));
  if (style === 'code') {
    return `${lead ? `<span class="detail">${lead}</span> ` : ''}<code>${textToHtml(budget, text)}</code>`;
  }
  const prose = proseToHtml(budget, text);
  if (style === 'link' || style === 'jump') return prose;
  if (style === 'strong') return `<strong>${prose}</strong>`;
  if (style === 'detail') return `<span class="detail">${prose}</span>`;
  if (isAdvice(style)) return `<b>${ADVICE_PREFIXES[style]}</b> ${prose}`;
  return `<span class="status ${style}">${renderSign(style)}${prose}</span>`;
}

/** Each entry in an element of its own. An entry is one line or several. */
export function linesToHtml(budget: SizeBudget, entries: readonly (Span | Span[])[], tag: 'p' | 'li'): string {
  const { shown, rest } = budget.fitItems(entries, 'line');
  const elements = shown.map((entry) => {
    const lines = [entry].flat().map((line) => spanToHtml(budget, line));
    return `<${tag}>${lines.join('<br>')}</${tag}>`;
  });
  return elements.join('') + renderRestNote(rest, tag);
}

/** The commands and links that end a card or a check, and the link to its own anchor. */
export function renderFooter(budget: SizeBudget, anchor: string | undefined, spans: readonly Span[]): string {
  const parts = spans.map((span) => `<span>${spanToHtml(budget, span)}</span>`);
  if (anchor) parts.push(renderLink(anchor, 'Link to this'));
  return parts.length > 0 ? `<p class="footer">${parts.join(' ')}</p>` : '';
}

/** One line in place of a failure that there is no room for, so that a link to it still works. */
export const renderOneLiner = (anchor: string, html: string): string =>
  `<p class="stub" id="${escapeMarkup(anchor)}">${renderLink(anchor, '#')} ${html}</p>`;

/** Browsers drop a line break right after `<pre>`, so one is added, in case the body starts with its own. */
function renderFigure(labelHtml: string, bodyHtml: string): string {
  return `<figure><figcaption>${labelHtml}</figcaption><pre>\n${bodyHtml}</pre></figure>`;
}

export function exhibitToHtml(budget: SizeBudget, exhibit: Exhibit): string {
  const text = escapeMarkup(budget.fitExhibit(exhibit));
  const isDiff = 'language' in exhibit && exhibit.language === 'diff';
  const body = isDiff ? text.replace(/^\+.*/gm, '<ins>$&</ins>').replace(/^-.*/gm, '<del>$&</del>') : text;
  return renderFigure(textToHtml(budget, exhibit.label), body);
}

/** With more changed lines than this, lines are compared by position and not aligned. */
const MAX_EDITS = 100;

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
  const parts = diffArrays(other, own, { maxEditLength: MAX_EDITS });
  if (!parts) return own.map((line, i) => line !== other[i]);
  return parts.flatMap(({ added, removed, value }) => (removed ? [] : value.map(() => added)));
}

/** With no `otherLines`, nothing is marked. */
function markChangedLines(lines: readonly string[], otherLines: readonly string[] | undefined): string {
  const isChanged = otherLines ? findChangedLines(lines, otherLines) : [];
  const escaped = lines.map((line) => escapeMarkup(escapeControls(line)));
  return escaped.map((line, i) => (isChanged[i] ? `<mark>${line}</mark>` : line)).join('\n');
}

function callPairToHtml(budget: SizeBudget, { expected, actual, urlDiffers }: CallPair): string {
  const fitBody = (call: Exhibit): Json | undefined =>
    'json' in call ? budget.fitJson(call.json, call.other) : undefined;
  const expectedBody = fitBody(expected);
  const expectedLines = splitJsonLines(expectedBody);
  const actualLines = splitJsonLines(fitBody(actual), expectedBody);
  const renderCall = (call: Exhibit, lines: string[], otherLines: string[]): string => {
    if (!('json' in call)) return exhibitToHtml(budget, call);
    const label = textToHtml(budget, call.label);
    return renderFigure(urlDiffers ? `<mark>${label}</mark>` : label, markChangedLines(lines, otherLines));
  };
  return `<div class="pair">${renderCall(expected, expectedLines, actualLines)}${renderCall(actual, actualLines, expectedLines)}</div>`;
}

function wholeReadingsToHtml(budget: SizeBudget, { outcome, expected, wanted, actual, message }: Readings): string {
  // Readings that count as the same can still differ as text, so only those of a wrong outcome are compared.
  const isCompared = (outcome === 'wrong' || outcome === 'lossy') && expected !== undefined && actual !== undefined;
  const fitReading = (reading: Json | undefined, other: Json | undefined): Json | undefined =>
    reading === undefined ? undefined : budget.fitJson(reading, isCompared ? other : undefined);
  const expectedPart = fitReading(expected, actual);
  const expectedLines = splitJsonLines(expectedPart);
  const actualLines = splitJsonLines(fitReading(actual, expected), expectedPart);
  const renderNote = (text: string): string => `<i>${textToHtml(budget, text)}</i>`;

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
export function readingsToHtml(budget: SizeBudget, readings: Readings): string {
  const { pairs, rest } = selectCallPairs(readings);
  const whole = wholeReadingsToHtml(budget, readings);
  if (pairs.length === 0) return whole;
  return joinHtml(
    ...pairs.map((pair) => callPairToHtml(budget, pair)),
    rest && `<p class="cut">${rest}</p>`,
    `<details class="fold"><summary>The whole readings</summary>${whole}</details>`,
  );
}
