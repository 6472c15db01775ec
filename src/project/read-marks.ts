// Finds the REVIEW and SETTLE comments with which `init` marks its guesses and its open questions.

import type { Mark } from './project.js';

export function readMarks(text: string): Mark[] {
  return text.split('\n').flatMap((content, i) => {
    const word = /^\s*# (REVIEW|SETTLE): /.exec(content)?.[1] as Mark['word'] | undefined;
    return word ? [{ word, line: i + 1 }] : [];
  });
}
