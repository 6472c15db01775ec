import { childOf, descendants } from '../json/access.js';
import { equal } from '../json/equal.js';
import { parseJson } from '../json/parse.js';
import type { Path } from '../json/path.js';
import { formatPath } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { isNumeric, isObject, own } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import type { Project, TraceSource } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import { RECORDINGS } from '../traces/formats/recordings.js';
import type { Selection, TraceRecord } from '../traces/piece.js';
import { REDACTED, redact } from '../traces/redact.js';
import type { Replayable } from './classify.js';
import { classifier } from './classify.js';

// No search of the output finds a secret that code has converted. So a record is run a second time, with stand-ins for
// its secrets, and only what comes out the same both times is shown.

/** A shorter secret would be found by chance. */
const SHORTEST_SOUGHT = 4;

/** Another value of the same type. */
function standIn(secret: Json): Json {
  if (typeof secret === 'boolean') return !secret;
  if (isNumeric(secret)) return Number(secret) === 1 ? 2 : 1;
  return Array.isArray(secret) ? [] : isObject(secret) ? {} : secret === null ? null : REDACTED;
}

function withStandIns(value: Json, redacted: Json | undefined): Json {
  if (redacted === undefined || (redacted === REDACTED && value !== REDACTED)) return standIn(value);
  if (Array.isArray(value)) return value.map((item, i) => withStandIns(item, childOf(redacted, i)));
  if (!isObject(value) || !isObject(redacted)) return isObject(value) ? {} : redacted;
  return Object.fromEntries(
    Object.keys(redacted).map((key) => [key, withStandIns(own(value, key) ?? null, redacted[key])]),
  );
}

/** A value less each part that is otherwise with stand-ins. Text that only quotes a secret keeps its other words. */
export function withheld(value: Json, harmless: Json | undefined): Json {
  if (equal(value, harmless)) return value;
  if (typeof value === 'string' && typeof harmless === 'string') {
    const parts = harmless.split(REDACTED);
    const isQuoting =
      parts.length > 1 &&
      value.startsWith(parts[0] as string) &&
      value.endsWith(parts.at(-1) as string) &&
      parts.every((part) => value.includes(part));
    return isQuoting ? harmless : REDACTED;
  }
  if (Array.isArray(value) && Array.isArray(harmless) && value.length === harmless.length)
    return value.map((item, i) => withheld(item, harmless[i]));
  if (!isObject(value) || !isObject(harmless) || Object.keys(value).some((key) => !Object.hasOwn(harmless, key)))
    return REDACTED;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withheld(child, harmless[key])]));
}

export function withheldText(text: string, harmless: string | undefined): string {
  return withheld(text, harmless) as string;
}

/** Whether a text quotes a secret, as the result of a build may that kept the first run in a file or a database. */
export function quotesSecret(text: string, real: Input, clean: Input): boolean {
  const shown = stringify([clean.payload, clean.context]);
  return [...descendants([real.payload, real.context])].some(([, value]) => {
    const word = typeof value === 'string' ? stringify(value).slice(1, -1) : isNumeric(value) ? stringify(value) : '';
    return word.length >= SHORTEST_SOUGHT && !shown.includes(word) && text.includes(word);
  });
}

/** An error that stops a replay may quote a record, and there is no second run to say which words are safe. */
export function withheldError(thrown: unknown, { name, redact: paths }: TraceSource): unknown {
  const isOfBuild = thrown instanceof FourcellError && ['opaque-reading', 'cannot-start'].includes(thrown.code);
  if (!isOfBuild || paths.length === 0) return thrown;
  const message = `your code stopped the replay of ${name}; the reason may tell of a redacted value, and is withheld`;
  return new FourcellError(thrown.code, message, `${thrown.hint} To see the reason, replay without redact.`);
}

/** What a source's `redact` hides. */
export class Secrets {
  /** The paths that have matched something, as text. */
  readonly matched = new Set<string>();
  private readonly source: TraceSource;
  private readonly selection: Selection;
  private readonly context: Json;
  private readonly project: Project;
  private readonly readers = new Map<string, ReturnType<typeof classifier>>();
  private looked = 0;

  constructor(project: Project, source: TraceSource, selection: Selection, context: Json) {
    [this.project, this.source, this.selection, this.context] = [project, source, selection, context];
  }

  /** Notes which paths a record has. Looking is slow, so past the first few it takes a sign that the key is there. */
  see({ text }: TraceRecord): void {
    const { redact: paths } = this.source;
    for (const path of this.matched.size < paths.length ? paths : []) {
      const isLikely = this.looked < 20 || text.includes(path.findLast((step) => typeof step === 'string') ?? '');
      if (isLikely && !this.matched.has(formatPath(path)) && (redact(text, [path]) ?? text) !== text)
        this.matched.add(formatPath(path));
    }
    this.looked++;
  }

  /** The record as it would be with nothing secret in it. Undefined if it is not JSON, so that there is no telling. */
  record(record: TraceRecord): TraceRecord | undefined {
    const { format, redact: paths } = this.source;
    const text = redact(record.text, paths);
    if (text === undefined || text === record.text) return text === undefined ? undefined : record;
    const value = withStandIns(record.value ?? record.envelope ?? null, parseJson(text, this.selection.keepSpelling));
    return { ...record, text, value, payload: undefined, ...(format && RECORDINGS[format].carriedBy(value)) };
  }

  /** A payload and its context with stand-ins. It is the item itself if they hold no secret. */
  input(item: Replayable): Input {
    const { project, source, selection, context } = this;
    const { version, record } = item;
    const clean = this.record(record);
    if (clean === record) return item;
    // Stand-ins need not pass a schema, or agree with another spelling.
    const lenient = { ...project, fields: [], versions: project.versions.map(({ schema: _, ...rest }) => rest) };
    const read = this.readers.get(version) ?? classifier(lenient, { ...source, version }, selection, false, context);
    this.readers.set(version, read);
    const found = clean && read(clean);
    const other = found && !('category' in found) ? found : undefined;
    const input = {
      payload: withStandIns(item.payload, other?.payload),
      context: withStandIns(item.context, other?.context ?? (source.contextPath ? undefined : context)),
    };
    return equal(input.payload, item.payload) && equal(input.context, item.context) ? item : input;
  }
}

/** A path of a reading up to its first key that may be data: one that is neither in the code nor in the clean payload. */
export function safePath(path: Path, words: readonly ReadonlySet<string>[], clean: string): Path {
  const isSafe = (key: string): boolean => words.some((some) => some.has(key)) || clean.includes(JSON.stringify(key));
  const end = path.findIndex((step) => typeof step === 'string' && !isSafe(step));
  return end < 0 ? path : path.slice(0, end);
}
