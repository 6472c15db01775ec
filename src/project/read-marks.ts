// Finds the REVIEW and SETTLE comments with which `init` marks its guesses and its open questions.

import type { InitComment } from './project.js';

export function readMarks(text: string): InitComment[] {
  return text.split('\n').flatMap((content, i) => {
    const word = /^\s*# (REVIEW|SETTLE): /.exec(content)?.[1] as InitComment['word'] | undefined;
    return word ? [{ word, line: i + 1 }] : [];
  });
}
