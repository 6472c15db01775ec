// Escapes text for Markdown, so that it shows as it is written. Control characters must already be spelt out.

/**
 * A word that GitHub or GitLab would turn into a mention, a link, an emoji or mathematics. That happens after Markdown is
 * parsed, so a backslash does not stop it, but a code span does.
 */
const AUTO_LINKED =
  /[@$]|\/\/|www\.|[#!%&~]\d|gh-\d|:[a-z_+-][\w+-]*:|:\d+:(?!\d)|\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,}\b/i;

/** Backticks count as code only between these or spaces, so that two code spans never touch. */
const PUNCTUATION = `["'().,:;!?]`;
const IN_BACKTICKS = new RegExp(`(?<=^|\\s|${PUNCTUATION})\`([^\`]+)\`(?=$|\\s|${PUNCTUATION})`);
/** Splits a word into the punctuation before it, its body, and the punctuation after it. */
const WORD_PARTS = new RegExp(`^(["'(.,;?)]*)(.*?)(${PUNCTUATION}*)$`);

/** More backticks than any run of them in the text. */
function makeFence(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

export function toCodeSpan(text: string): string {
  if (text.trim() === '') return text;
  const fence = makeFence(text, 1);
  const pad = /^[` ]|[` ]$/.test(text) ? ' ' : '';
  return fence + pad + text + pad + fence;
}

export function toCodeBlock(text: string, language: string): string {
  const fence = makeFence(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

function escapeWord(text: string): string {
  if (!AUTO_LINKED.test(text)) {
    return text.replace(/[\\`*[\]~#&]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&').replaceAll('<', '&lt;');
  }
  const [, before = '', body = '', after = ''] = WORD_PARTS.exec(text) ?? [];
  // A leading : or ! is part of `:tada:` or `!12`, so it stays in the span. U+2060 keeps that span from touching another.
  return `${before || (/^[:!]/.test(body) ? '\u2060' : '')}${toCodeSpan(body)}${after}`;
}

/** What the text has in backticks stays code. All other markup is escaped. */
export function escapeProse(text: string): string {
  const parts = text.trim().split(IN_BACKTICKS);
  const escaped = parts.map((part, i) => (i % 2 === 1 ? toCodeSpan(part) : part.replace(/\S+/g, escapeWord))).join('');
  // At the start of a line these would begin a list, a quotation, a rule or a table.
  return escaped.replace(/^[-+=>|:]/, '\\$&').replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

/** Markdown as an entry of a table. Parsers disagree on a pipe that follows a backslash, so that one is spelt out. */
export function escapeTableEntry(markdown: string): string {
  return markdown
    .replace(/(^|<br>)\\\|/g, '$1|')
    .replaceAll('\\|', '\\\\u007c')
    .replaceAll('|', '\\|');
}
