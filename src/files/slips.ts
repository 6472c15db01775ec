// Hints for common mistakes in JSON and YAML files, such as a trailing comma. They go with the parser's error.

const MARKDOWN_HINT = 'Remove the ``` lines around it, which are Markdown.';
const SPECIAL_SPACE = /[\u00a0\u2000-\u200b\u202f\u3000]/;
const SPECIAL_SPACE_HINT = 'There is a no-break or other special space here. Type a plain one.';

/** The hint for a JSON syntax error at `offset`. */
export function suggestJsonFix(text: string, offset: number): string {
  const before = text.slice(0, offset).trimEnd();
  const rest = text.slice(offset);
  if (rest.startsWith('```')) return MARKDOWN_HINT;
  if (before === '' && rest.startsWith('<')) return 'This is HTML or XML, perhaps an error page. Fetch the JSON again.';
  if (/^\/[/*]|^#/.test(rest)) return 'Remove the comment. JSON has none.';
  if (before.endsWith(',') && /^[}\]]/.test(rest)) return 'Remove the comma before this bracket.';
  if (/^-?(NaN|Infinity)/.test(rest)) return 'JSON has no NaN or Infinity. Write a number, or null.';
  if (/^(True|False|None)\b/.test(rest)) return 'That is Python. Write true, false or null.';
  if (/^['‘’“”]/.test(rest)) return 'Use straight double quotes.';
  if (SPECIAL_SPACE.test(rest[0] ?? '')) return SPECIAL_SPACE_HINT;
  return 'Correct it there. The file must hold one JSON value, with no comments or trailing commas.';
}

/** The hint for a YAML syntax error at `offset`. The mistake is often a line or two below the reported place. */
export function suggestYamlFix(text: string, offset: number): string {
  const nearbyLines = text.slice(text.lastIndexOf('\n', offset) + 1).split('\n', 3);
  if (/^```/m.test(text)) return MARKDOWN_HINT;
  if (nearbyLines.some((line) => SPECIAL_SPACE.test(line))) return SPECIAL_SPACE_HINT;
  if (nearbyLines.some((line) => /^ *\t/.test(line))) return 'Indent with spaces, not tabs.';
  return 'Correct the YAML there. Text that holds [ ] { } * # or ": " needs quotes.';
}
