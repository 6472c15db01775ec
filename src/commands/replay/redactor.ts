// Applies a source's redact during a replay. Builds get the whole payload and may convert a secret into anything, so
// all that they say about a payload with a secret in it is withheld.

import { memoize } from '../../base/collections.js';
import { getChild } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { formatPath, type Path } from '../../base/json/path.js';
import { parseJson } from '../../base/json/text.js';
import { getOwn, isNumeric, isObject, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { REDACTED } from '../../base/problems/secrets.js';
import { embeddedIssues, openEmbedded } from '../../project/fields/embedded.js';
import type { TraceSource } from '../../project/project.js';
import type { Judged } from '../../runners/result.js';
import type { RunnerInput } from '../../runners/runner.js';
import { RECORDING_FORMATS } from '../../traces/formats/format-table.js';
import type { TraceRecord } from '../../traces/piece.js';
import { redact } from '../../traces/redact.js';
import type { Classifier, Replayable, SetAside } from './classify.js';

export const WITHHELD = 'may show a redacted value, and is withheld';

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
  const message = `your code stopped the replay of ${name}; the reason ${WITHHELD}`;
  return new FourcellError(thrown.code, message, `${thrown.hint} To see the reason, replay without redact.`);
}

/** Tells which records of one piece hold a redacted value, and makes copies of them that hold none. */
export class Redactor {
  /** The paths of `redact` that have matched something, as text. */
  readonly matchedPaths = new Set<string>();
  /** The payload and context with dummies for their secrets, or the item itself if they have none. */
  readonly cleanInput: (item: Replayable) => RunnerInput = memoize((item) => this.makeCleanInput(item));
  private recordsSeen = 0;

  constructor(private readonly classifier: Classifier) {}

  /** Notes which of the paths a record has, so that a misspelt one can be reported. */
  noteMatches({ text }: TraceRecord): void {
    const paths = this.classifier.source.redact;
    if (this.matchedPaths.size === paths.length) return;
    for (const path of paths) {
      const lastKey = path.findLast((step) => typeof step === 'string') ?? '';
      const isWorthSearching = this.recordsSeen < RECORDS_ALWAYS_SEARCHED || text.includes(lastKey);
      if (!isWorthSearching || this.matchedPaths.has(formatPath(path))) continue;
      if ((redact(text, [path]) ?? text) !== text) this.matchedPaths.add(formatPath(path));
    }
    this.recordsSeen++;
  }

  /** Whether what builds and adapters said in a check may show a redacted value. */
  mustWithhold(item: Replayable, { run, rule }: Judged): boolean {
    // After a hang or a crash, the last output of a build may be about any record.
    const hasCrashed = [run.result, rule.expected].some((result) => result?.kind === 'error' && result.callState);
    return hasCrashed || this.cleanInput(item) !== item;
  }

  /** Returns the record as it may be shown. Its reason stays only if it is the same with dummies for the secrets. */
  withholdReason(item: SetAside): SetAside {
    const cleanRecord = this.cleanRecord(item.record) ?? item.record;
    const clean = cleanRecord === item.record ? item : this.classifier.classify(cleanRecord);
    const isSafe = 'category' in clean && clean.reason === item.reason;
    return isSafe ? item : { ...item, cause: REDACTED, reason: `the reason ${WITHHELD}` };
  }

  /** The record with dummies for its secrets, or the record itself if it has none. Undefined if it is not JSON. */
  private cleanRecord(record: TraceRecord): TraceRecord | undefined {
    const { format, redact: paths } = this.classifier.source;
    const text = redact(record.text, paths);
    if (text === undefined) return undefined;
    if (text === record.text) return record;
    const redacted = parseJson(text, this.classifier.selection.keepNumberText);
    const value = replaceWithDummies(record.value ?? record.envelope ?? null, redacted);
    return { ...record, text, value, payload: undefined, ...(format && RECORDING_FORMATS[format].readPayload(value)) };
  }

  private makeCleanInput(item: Replayable): RunnerInput {
    const { classifier } = this;
    const { project, source } = classifier;
    const record = this.cleanRecord(item.record);
    if (record === item.record) return item;
    const found = record && classifier.findPayload(record);
    const payload = typeof found === 'object' ? openEmbedded(project, item.version, found.payload) : undefined;
    // If the secret is the payload itself, or one of its embedded strings, no part of it is kept.
    const isReadable = record && payload !== undefined && embeddedIssues(project, item.version, payload).length === 0;
    const context = isReadable ? classifier.findContext(record) : undefined;
    const input = {
      payload: replaceWithDummies(item.payload, isReadable ? payload : undefined),
      context: source.contextPath ? replaceWithDummies(item.context, context) : item.context,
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
