import Table from 'cli-table3';
import type { Risk } from '../../evidence/finding.js';
import { counted, list, shorten } from '../../problems/words.js';
import { type Located, SCOPE, whereabouts } from '../wording.js';
import { type Style, safe } from './style.js';

const MOST_FINDINGS = 30;
const MOST_RISKS = 30;
const LONGEST_TEXT = 1000;

/** Joins the sections that have anything in them. */
export function page(...sections: (string | undefined | false)[]): string {
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

export function mark(style: Style, ok: boolean, text: string): string {
  return ok ? style.green(`✓ ${text}`) : style.red(`✗ ${text}`);
}

export function bullets(style: Style, title: string, items: readonly string[]): string | undefined {
  if (items.length === 0) return undefined;
  return [
    style.bold(style.wrap(title)),
    ...items.map((item) => style.wrap(shorten(item, LONGEST_TEXT), '    ', '  - ')),
  ].join('\n');
}

/** A ruled table of text that is already safe. Undefined if it would not fit the terminal. */
export function table(style: Style, rows: string[][], compact: boolean = true): string | undefined {
  const [head, ...body] = rows;
  const drawn = new Table({ head, style: { head: [], border: [], compact } });
  drawn.push(...body);
  return drawn.width <= style.width ? drawn.toString() : undefined;
}

/** A table where it fits, and otherwise each row as a few lines that repeat the heads. */
export function tableOrList(style: Style, rows: string[][]): string | undefined {
  const [head = [], ...body] = rows;
  const entry = (text: string, column: number): string =>
    column === 0 ? style.fold(text, '    ', '') : style.fold(`${head[column]}: ${text}`, '    ', '  ');
  return body.length === 0 ? undefined : (table(style, rows) ?? body.flatMap((row) => row.map(entry)).join('\n'));
}

/** Each cause once: what happened, where, and what to do. `more` gives further lines for a finding. */
export function findingsSection<T extends Located>(
  style: Style,
  findings: readonly T[],
  noun: string,
  more: (finding: T) => string[] = () => [],
): string | undefined {
  const blocks = findings.slice(0, MOST_FINDINGS).map((finding) => {
    const { message, hint, waiver } = finding;
    return [
      style.red(style.wrap(shorten(message, LONGEST_TEXT), '  ', '✗ ')),
      ...whereabouts(finding, noun).map((text) => style.dim(style.wrap(text, '  '))),
      // Payloads, commands and waivers are left on one line, so that they can be pasted.
      ...more(finding).map((text) => `  ${safe(text)}`),
      style.wrap(`What to do: ${hint}`, '  '),
      waiver && style.dim(`${style.wrap('To accept it instead, add under waivers:', '  ')}\n    ${safe(waiver)}`),
    ];
  });
  const rest = findings.length - blocks.length;
  if (rest > 0) blocks.push([style.wrap(`${counted(rest, 'more finding')}: see --json.`)]);
  return blocks.map((lines) => lines.filter(Boolean).join('\n')).join('\n\n');
}

/** The last lines of a command that ran builds. */
export function verdictSection(style: Style, ok: boolean, sentence: string): string {
  const verdict = style[ok ? 'green' : 'red'](style.wrap(sentence, '  ', ok ? '✓ ' : '✗ '));
  return `${verdict}\n${style.dim(style.wrap(SCOPE))}`;
}

export function risksSection(style: Style, risks: readonly Risk[]): string | undefined {
  const shown = risks.slice(0, MOST_RISKS).map(({ message }) => message);
  const rest = risks.length - shown.length;
  return bullets(style, 'Open risks', rest > 0 ? [...shown, `${counted(rest, 'more risk')}: see --json.`] : shown);
}

export function writtenSection(
  style: Style,
  written: readonly string[] | undefined,
  dryRun: boolean,
): string | undefined {
  return written?.length ? style.wrap(`${dryRun ? 'Would write' : 'Wrote'} ${list(written, 'and', 8)}.`) : undefined;
}
