import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileError } from '../files/read.js';
import { draftOf } from '../files/write.js';
import { atEnd } from '../process/cleanup.js';

/** A file too large to hold in memory, that still appears whole or not at all. */
export interface ReceiptsFile {
  append(lines: Buffer): void;
  keep(): void;
  /** Removes the draft, unless it was kept. */
  discard(): void;
}

export function openReceipts(file: string): ReceiptsFile {
  const draft = draftOf(file);
  const attempt = <T>(work: () => T): T => {
    try {
      return work();
    } catch (thrown) {
      throw fileError(thrown, file);
    }
  };
  attempt(() => mkdirSync(dirname(file), { recursive: true }));
  let descriptor: number | undefined = attempt(() => openSync(draft, 'w'));
  const close = (): void => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  return {
    append: (lines) => attempt(() => writeFileSync(descriptor as number, lines)),
    keep() {
      attempt(close);
      attempt(() => renameSync(draft, file));
    },
    discard: atEnd(() => {
      close();
      rmSync(draft, { force: true });
    }),
  };
}
