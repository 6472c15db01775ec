import { wasAbandoned } from '../evidence/cause.js';
import { sha256 } from '../files/sha256.js';
import { stringify } from '../json/stringify.js';
import { reportable } from '../judge/reading.js';
import { worstOf } from '../judge/result.js';
import type { Judged } from '../judge/rule.js';
import type { TraceSource } from '../project/project.js';
import type { Replayable, SetAside } from './classify.js';
import { secretsOf } from './secrets.js';

/** How a record fared in one cell. Undefined `judged`: there was nothing to compare it with. */
export interface Fared {
  build: string;
  judged: Judged | undefined;
}

/**
 * One line of `receipts.jsonl`, less its start. Only the parent knows a piece's first line, so the line begins with the
 * record's line within the piece, which `placeReceipts` replaces.
 */
export function receiptOf(source: TraceSource, item: Replayable | SetAside, fared: readonly Fared[]): string {
  const { record, version = null } = item;
  const { original, hide } = secretsOf(record.text, source.redact);
  const readings = fared.map(({ build, judged }) => {
    const { result } = judged?.run ?? {};
    const { expected } = judged?.rule ?? {};
    const message = result && 'message' in result ? hide(result.message) : undefined;
    return {
      build,
      outcome: judged?.verdict.outcome ?? 'unjudged',
      ok: judged?.verdict.ok ?? true,
      problem: judged?.verdict.problem,
      via: judged?.run.receipts.map(({ name }) => name) ?? [],
      reading: result?.kind === 'reading' ? hide(reportable(result.reading)) : undefined,
      // Why a build was given up on is about another record, whose secrets are not known here.
      message: judged && wasAbandoned(judged) ? 'it was not called, after too many hangs or crashes' : message,
      expected:
        expected?.kind === 'reading' && judged?.verdict.outcome !== 'preserved'
          ? hide(reportable(expected.reading))
          : undefined,
    };
  });
  const used = new Map(fared.flatMap(({ judged }) => judged?.run.receipts ?? []).map((use) => [use.name, use]));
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
    reason: 'category' in item ? hide(item.reason) : undefined,
    adapters: [...used.values()].map((use) => ({ ...use, lossy: hide(use.lossy) })),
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
