// Applies a source's redact during a replay. Builds get the whole payload and may convert a secret into anything, so
// all that they say about a payload with a secret in it is withheld.

import { getChild } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { formatPath, type Path } from '../../base/json/path.js';
import { parseJson } from '../../base/json/text.js';
import { getOwn, isNumeric, isObject, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { REDACTED } from '../../base/problems/secrets.js';
import type { Project, TraceSource } from '../../project/project.js';
import type { RunnerInput } from '../../runners/runner.js';
import { RECORDINGS } from '../../traces/formats/recordings.js';
import type { Selection, TraceRecord } from '../../traces/piece.js';
import { redact } from '../../traces/redact.js';
import { type Classify, makeClassifier, type Replayable } from './classify.js';

/** So many records of a piece are searched for every path. After them, only those whose text has the path's key. */
const RECORDS_ALWAYS_SEARCHED = 20;

/** Another value of the same type. */
function makeDummy(secret: Json): Json {
  if (typeof secret === 'boolean') return !secret;
  if (isNumeric(secret)) return Number(secret) === 1 ? 2 : 1;
  if (Array.isArray(secret)) return [];
  if (isObject(secret)) return {};
  return secret === null ? null : REDACTED;
}

/** `value` with a dummy at each place where `redacted`, its redacted copy, has "[redacted]" or nothing. */
function replaceWithDummies(value: Json, redacted: Json | undefined): Json {
  if (redacted === undefined || (redacted === REDACTED && value !== REDACTED)) return makeDummy(value);
  if (Array.isArray(value)) return value.map((item, i) => replaceWithDummies(item, getChild(redacted, i)));
  if (!isObject(value)) return redacted;
  if (!isObject(redacted)) return {};
  return Object.fromEntries(
    Object.keys(redacted).map((key) => [key, replaceWithDummies(getOwn(value, key) ?? null, redacted[key])]),
  );
}

/** An error of a build that stops the replay may quote a record, so its message is replaced. */
export function withholdError(thrown: unknown, { name, redact: paths }: TraceSource): unknown {
  const isFromBuild = thrown instanceof FourcellError && ['opaque-reading', 'cannot-start'].includes(thrown.code);
  if (!isFromBuild || paths.length === 0) return thrown;
  const message = `your code stopped the replay of ${name}; the reason may show a redacted value, and is withheld`;
  return new FourcellError(thrown.code, message, `${thrown.hint} To see the reason, replay without redact.`);
}

/** Tells which records of one piece hold a redacted value, and makes copies of them that hold none. */
export class Redactor {
  /** The paths of `redact` that have matched something, as text. */
  readonly matchedPaths = new Set<string>();
  private readonly source: TraceSource;
  private readonly selection: Selection;
  private readonly context: Json;
  /** The project with no schemas and no fields: a dummy need not be valid, or agree with a legacy key. */
  private readonly lenientProject: Project;
  private readonly classifiersByVersion = new Map<string, Classify>();
  private readonly cleanInputs = new WeakMap<Replayable, RunnerInput>();
  private recordsSeen = 0;

  constructor(project: Project, source: TraceSource, selection: Selection, context: Json) {
    this.source = source;
    this.selection = selection;
    this.context = context;
    this.lenientProject = { ...project, fields: [], versions: project.versions.map(({ schema: _, ...rest }) => rest) };
  }

  /** Notes which of the paths a record has, so that a misspelt one can be reported. */
  noteMatches({ text }: TraceRecord): void {
    const paths = this.source.redact;
    if (this.matchedPaths.size === paths.length) return;
    for (const path of paths) {
      const lastKey = path.findLast((step) => typeof step === 'string') ?? '';
      const isWorthSearching = this.recordsSeen < RECORDS_ALWAYS_SEARCHED || text.includes(lastKey);
      if (!isWorthSearching || this.matchedPaths.has(formatPath(path))) continue;
      if ((redact(text, [path]) ?? text) !== text) this.matchedPaths.add(formatPath(path));
    }
    this.recordsSeen++;
  }

  /** The record with dummies for its secrets, or the record itself if it has none. Undefined if it is not JSON. */
  cleanRecord(record: TraceRecord): TraceRecord | undefined {
    const { format, redact: paths } = this.source;
    const text = redact(record.text, paths);
    if (text === undefined) return undefined;
    if (text === record.text) return record;
    const redacted = parseJson(text, this.selection.keepSpelling);
    const value = replaceWithDummies(record.value ?? record.envelope ?? null, redacted);
    return { ...record, text, value, payload: undefined, ...(format && RECORDINGS[format].readPayload(value)) };
  }

  /** The payload and context with dummies for their secrets, or the item itself if they have none. */
  cleanInput(item: Replayable): RunnerInput {
    const input = this.cleanInputs.get(item) ?? this.makeCleanInput(item);
    this.cleanInputs.set(item, input);
    return input;
  }

  /** Whether a build that is given this record gets a redacted value. */
  holdsSecret(item: Replayable): boolean {
    return this.cleanInput(item) !== item;
  }

  private makeCleanInput(item: Replayable): RunnerInput {
    const { source, selection, context } = this;
    const { version, record } = item;
    const cleanRecord = this.cleanRecord(record);
    if (cleanRecord === record) return item;
    const classify =
      this.classifiersByVersion.get(version) ??
      makeClassifier(this.lenientProject, { ...source, version }, selection, false, context);
    this.classifiersByVersion.set(version, classify);
    const classified = cleanRecord && classify(cleanRecord);
    const clean = classified && !('category' in classified) ? classified : undefined;
    const input = {
      payload: replaceWithDummies(item.payload, clean?.payload),
      context: replaceWithDummies(item.context, clean?.context ?? (source.contextPath ? undefined : context)),
    };
    return equal(input.payload, item.payload) && equal(input.context, item.context) ? item : input;
  }
}

/**
 * A path into a reading, up to its first key that may be a secret: one that is neither among the words of the builds'
 * source nor in the clean payload's text.
 */
export function cutPathAtSecret(path: Path, sourceWords: readonly ReadonlySet<string>[], cleanPayload: string): Path {
  const isKnown = (key: string): boolean =>
    sourceWords.some((words) => words.has(key)) || cleanPayload.includes(JSON.stringify(key));
  const end = path.findIndex((step) => typeof step === 'string' && !isKnown(step));
  return end < 0 ? path : path.slice(0, end);
}
