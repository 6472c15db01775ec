// Matches the URLs of a HAR file against a source's `url` globs.

import { matchesPattern } from '../problems/words.js';

/** A test of a URL or its path, with or without the query. Only `*` is special, since URLs are full of `?` and `[`. */
export function makeUrlMatcher(globs: readonly string[]): (url: string) => boolean {
  return (url) => {
    const path = url.replace(/^[a-z][a-z\d+.-]*:\/\/[^/?#]*\/?/i, '/');
    const forms = [url, path].flatMap((form) => [form, form.replace(/[?#].*/s, '')]);
    return globs.some((glob) => forms.some((form) => matchesPattern(glob, form)));
  };
}
