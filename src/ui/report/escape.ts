// Makes users' text safe to print, in a terminal, a CI log, HTML and XML. Also chooses a terminal's colours and width.

/** Control characters, the marks that reorder or break a line, and half a surrogate pair, which no file can hold. */
const CONTROL_CHARACTERS = /[\p{Cc}\p{Cs}\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Spells out control characters and line breaks, as in `\u001b` and `\n`, so that a terminal cannot obey them. */
export function escapeControls(text: string): string {
  return text.replace(CONTROL_CHARACTERS, (c) =>
    c === '\n' ? '\\n' : `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** As `escapeControls`, but line breaks and tabs stay. */
export function escapeControlsInLines(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/[^\n\t]+/g, escapeControls);
}

/**
 * Breaks up what a CI runner would take for a command. GitHub's takes a line that starts with `::`, however it is
 * indented, for a command, and `##[` anywhere; Azure's takes `##vso[`. JSON stays JSON, with the same value.
 */
export function escapeCiCommands(text: string): string {
  return text.replace(/^([^\S\n]*):(?=:)/gm, '$1\\u003a').replace(/(##(?:vso)?)\[/gi, '$1\\u005b');
}

/** Text of any number of lines, as a terminal or a CI log may be given it. */
export const escapeForLog = (text: string): string => escapeCiCommands(escapeControlsInLines(text));

/** JSON leaves some control characters unescaped, and a terminal would obey them. */
export const escapeJsonControls = (json: string): string => escapeCiCommands(json.replace(/[^\n]+/g, escapeControls));

type Paint = (text: string) => string;

export interface Style {
  width: number;
  bold: Paint;
  dim: Paint;
  red: Paint;
  green: Paint;
  yellow: Paint;
}

/** Colour and the real width on a terminal; otherwise plain text at 80 columns. */
export function chooseStyle(
  output: { isTTY?: boolean; columns?: number },
  env: Readonly<Record<string, string | undefined>> = {},
): Style {
  const hasColour = output.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
  const width = Math.min((output.isTTY && output.columns) || 80, 120);
  const paint =
    (on: number, off: number): Paint =>
    (text) =>
      hasColour ? `\u001b[${on}m${text}\u001b[${off}m` : text;
  return {
    width,
    bold: paint(1, 22),
    dim: paint(2, 22),
    red: paint(31, 39),
    green: paint(32, 39),
    yellow: paint(33, 39),
  };
}

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** For HTML and XML. The result is safe in an element, and in an attribute in double quotes. */
export function escapeMarkup(text: string): string {
  return text.replace(/[&<>"]/g, (character) => ENTITIES[character] as string);
}
