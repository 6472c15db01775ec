// Writes receipts.jsonl: each record as it was recorded, less its secrets, and what each build made of it.

import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { sha256, withFileErrors } from '../../base/files/read.js';
import { makeDraftPath } from '../../base/files/write.js';
import { stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { mapTexts, maskData, maskText, REDACTED } from '../../base/problems/secrets.js';
import { registerCleanup } from '../../base/process/cleanup.js';
import { wasAbandoned } from '../../engine/evidence/cause.js';
import { toReportable } from '../../runners/reading.js';
import { type Judged, pickWorstOutcome, type Result } from '../../runners/result.js';
import { redact, redactCredentialHeaders } from '../../traces/redact.js';
import { locateRecord, type Replayable, type SetAside } from './classify.js';
import type { PieceTask } from './ledger.js';
import type { Redactor } from './redactor.js';

/** What became of a record in one cell. */
export interface CellCheck {
  build: string;
  /** Undefined if there was nothing to compare the reading with. */
  judged: Judged | undefined;
}

/** `isWithheld`: what the build and the adapters said may show a redacted value. */
type ShownCheck = CellCheck & { isWithheld: boolean };

/** A shorter header value would be found in a reading by chance. */
const MIN_CREDENTIAL_LENGTH = 8;

function describeCheck({ build, judged, isWithheld }: ShownCheck): object {
  if (!judged) return { build, outcome: 'unjudged', ok: true, via: [] };
  const { verdict, run, rule } = judged;
  const showReading = (result: Result | undefined): Json | undefined => {
    if (result?.kind !== 'reading') return undefined;
    return isWithheld ? REDACTED : toReportable(result.reading);
  };
  const showMessage = (): string | undefined => {
    // The reason for giving up on a build is about another record.
    if (wasAbandoned(judged)) return 'it was not called, after too many hangs or crashes';
    if (!('message' in run.result)) return undefined;
    return isWithheld ? REDACTED : run.result.message;
  };
  return {
    build,
    outcome: verdict.outcome,
    ok: verdict.ok,
    problem: verdict.problem,
    via: run.receipts.map(({ name }) => name),
    reading: showReading(run.result),
    message: showMessage(),
    expected: verdict.outcome === 'preserved' ? undefined : showReading(rule.expected),
  };
}

/** Each adapter that was used, once, with what it recorded as lost. */
function describeAdapters(checks: readonly ShownCheck[]): object[] {
  const byName = new Map<string, object>();
  for (const { judged, isWithheld } of checks) {
    for (const use of judged?.run.receipts ?? []) {
      byName.set(use.name, isWithheld ? { ...use, lossy: use.lossy.map(() => REDACTED) } : use);
    }
  }
  return [...byName.values()];
}

/** A build that was given the headers may repeat one, whole or without its `Bearer` or its cookie's name. */
function hideHeaderValues<T>(value: T, headers: readonly string[]): T {
  const secrets = headers
    .flatMap((header) => [header, ...header.split(/[\s;=]+/)])
    .filter((part) => part.length >= MIN_CREDENTIAL_LENGTH && !/^[a-z_]+$/i.test(part));
  if (secrets.length === 0) return value;
  return mapTexts(value, (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text));
}

/** One line of `receipts.jsonl`. */
export function formatReceipt(
  { source, file }: PieceTask,
  item: Replayable | SetAside,
  cellChecks: readonly CellCheck[],
  redactor: Redactor | undefined,
): string {
  const checks = cellChecks.map(({ build, judged }): ShownCheck => {
    const isWithheld = judged && redactor?.mustWithhold(item as Replayable, judged);
    return { build, judged, isWithheld: isWithheld === true };
  });
  const { record, version = null } = item;
  const redacted = source.redact.length === 0 ? record.text : redact(record.text, source.redact);
  const { text, hidden } = redacted === undefined ? { text: undefined, hidden: [] } : redactCredentialHeaders(redacted);
  const original = text === undefined ? null : maskText(text);
  const outcomes = checks.flatMap(({ judged }) => judged?.verdict.outcome ?? []);
  const details = {
    reason: 'category' in item ? item.reason : undefined,
    adapters: describeAdapters(checks),
    readings: checks.map(describeCheck),
  };
  const receipt = {
    ...locateRecord(file, item),
    source: source.name,
    sha256: original === null ? null : sha256(original),
    original,
    version,
    outcome: 'category' in item ? item.category : (pickWorstOutcome(outcomes) ?? 'unjudged'),
    ...maskData(hideHeaderValues(details, hidden)),
  };
  return `${stringify(receipt)}\n`;
}

export interface ReceiptsFile {
  append(lines: Buffer): void;
  /** Moves the draft into place. */
  keep(): void;
  /** Removes the draft, unless it was kept. */
  discard(): void;
}

/** Writes `receipts.jsonl` bit by bit into a draft, which replaces the file only when the replay has ended. */
export function openReceipts(file: string): ReceiptsFile {
  const draft = makeDraftPath(file);
  withFileErrors(file, () => mkdirSync(dirname(file), { recursive: true }));
  let descriptor: number | undefined = withFileErrors(file, () => openSync(draft, 'w'));
  const close = (): void => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  return {
    append: (lines) => withFileErrors(file, () => writeFileSync(descriptor as number, lines)),
    keep() {
      withFileErrors(file, close);
      withFileErrors(file, () => renameSync(draft, file));
    },
    discard: registerCleanup(() => {
      close();
      rmSync(draft, { force: true });
    }),
  };
}
