/** Whether `text` is the glob's literal parts in order, with anything between them. */
function fits(parts: string[], text: string): boolean {
  const [first = '', ...middle] = parts;
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of middle) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** A test of a URL or its path, with or without the query. Only `*` is special, since URLs are full of `?` and `[`. */
export function urlGlobs(globs: readonly string[]): (url: string) => boolean {
  const patterns = globs.map((glob) => glob.split('*'));
  return (url) => {
    const path = url.replace(/^[a-z][a-z\d+.-]*:\/\/[^/?#]*\/?/i, '/');
    const forms = [url, path].flatMap((form) => [form, form.replace(/[?#].*/s, '')]);
    return patterns.some((parts) => forms.some((form) => fits(parts, form)));
  };
}
