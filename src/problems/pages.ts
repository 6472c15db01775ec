// Reads the entries that `fourcell explain` prints.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

export interface ExplainAnswer {
  fourcell: 1;
  command: 'explain';
  ok: boolean;
  code: string;
  /** Its entry in the manual, as Markdown. */
  text: string;
}

/** Reads the entry for each code from docs/findings.md. That page ships in the package, so there is only one copy. */
export function readExplanations(): Map<string, string> {
  const page = readFileSync(createRequire(import.meta.url).resolve('#findings'), 'utf8');
  const entries = page.split(/^(?=#{1,3} )/m).flatMap((part) => {
    const [, code, text = ''] = /^### ([\w-]+)\s+(.*)/s.exec(part) ?? [];
    return code ? [[code, text.trim()] as const] : [];
  });
  return new Map(entries);
}
