import { wasAbandoned } from '../evidence/cause.js';
import { sha256 } from '../files/sha256.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { reportable } from '../judge/reading.js';
import type { Receipt, Result } from '../judge/result.js';
import { worstOf } from '../judge/result.js';
import type { Judged } from '../judge/rule.js';
import type { TraceSource } from '../project/project.js';
import { redact } from '../traces/redact.js';
import type { Replayable, SetAside } from './classify.js';
import { withheld, withheldText } from './secrets.js';

/** How a record fared in one cell. Undefined `judged`: there was nothing to compare it with. */
export interface Fared {
  build: string;
  judged: Judged | undefined;
  /** The same with stand-ins for the record's secrets; `judged` itself if it has none. */
  harmless: Judged | undefined;
}

const readingOf = (result: Result | undefined): Json | undefined =>
  result?.kind === 'reading' ? reportable(result.reading) : undefined;
const saidBy = (result: Result | undefined): string | undefined =>
  result && 'message' in result ? result.message : undefined;
const shown = (value: Json | undefined, harmless: Json | undefined): Json | undefined =>
  value === undefined ? value : withheld(value, harmless);

/** What the adapters recorded as lost, less what may tell of a secret. */
export function receiptsIn({ judged, harmless }: Omit<Fared, 'build'>): Receipt[] {
  return (judged?.run.receipts ?? []).map((use, i) => ({
    ...use,
    lossy: use.lossy.map((note, n) => withheldText(note, harmless?.run.receipts[i]?.lossy[n])),
  }));
}

/**
 * One line of `receipts.jsonl`, less its start. Only the parent knows a piece's first line, so the line begins with the
 * record's line within the piece, which `placeReceipts` replaces.
 */
export function receiptOf(source: TraceSource, item: Replayable | SetAside, fared: readonly Fared[]): string {
  const { record, version = null } = item;
  const original = source.redact.length === 0 ? record.text : (redact(record.text, source.redact) ?? null);
  const readings = fared.map(({ build, judged, harmless }) => ({
    build,
    outcome: judged?.verdict.outcome ?? 'unjudged',
    ok: judged?.verdict.ok ?? true,
    problem: judged?.verdict.problem,
    via: judged?.run.receipts.map(({ name }) => name) ?? [],
    reading: shown(readingOf(judged?.run.result), readingOf(harmless?.run.result)),
    // Why a build was given up on is about another record, whose secrets are not known here.
    message:
      judged && wasAbandoned(judged)
        ? 'it was not called, after too many hangs or crashes'
        : shown(saidBy(judged?.run.result), saidBy(harmless?.run.result)),
    expected:
      judged?.verdict.outcome === 'preserved'
        ? undefined
        : shown(readingOf(judged?.rule.expected), readingOf(harmless?.rule.expected)),
  }));
  const used = new Map(fared.flatMap(receiptsIn).map((use) => [use.name, use]));
  const receipt = {
    path: record.path,
    source: source.name,
    sha256: original === null ? null : sha256(original),
    original,
    version,
    outcome:
      'category' in item
        ? item.category
        : (worstOf(fared.flatMap(({ judged }) => judged?.verdict.outcome ?? [])) ?? 'unjudged'),
    reason: 'category' in item ? item.reason : undefined,
    adapters: [...used.values()],
    readings,
  };
  return `${record.line},${stringify(receipt).slice(1)}\n`;
}

/** Gives a piece's receipts their file and their lines in it. */
export function placeReceipts(receipts: Buffer, file: string, linesBefore: number): Buffer {
  // Latin-1 passes every byte through as it is, and costs no decoding.
  const start = Buffer.from(`{"file":${JSON.stringify(file)},"line":`).toString('latin1');
  const placed = receipts.toString('latin1').replace(/^\d+/gm, (line) => start + (Number(line) + linesBefore));
  return Buffer.from(placed, 'latin1');
}
