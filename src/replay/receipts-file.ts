// Writes `receipts.jsonl` bit by bit into a draft, which replaces the file only when the replay has ended.

import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { onFile } from '../files/read.js';
import { draftOf } from '../files/write.js';
import { atEnd } from '../process/cleanup.js';

export interface ReceiptsFile {
  append(lines: Buffer): void;
  /** Moves the draft into place. */
  keep(): void;
  /** Removes the draft, unless it was kept. */
  discard(): void;
}

export function openReceipts(file: string): ReceiptsFile {
  const draft = draftOf(file);
  onFile(file, () => mkdirSync(dirname(file), { recursive: true }));
  let descriptor: number | undefined = onFile(file, () => openSync(draft, 'w'));
  const close = (): void => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  return {
    append: (lines) => onFile(file, () => writeFileSync(descriptor as number, lines)),
    keep() {
      onFile(file, close);
      onFile(file, () => renameSync(draft, file));
    },
    discard: atEnd(() => {
      close();
      rmSync(draft, { force: true });
    }),
  };
}
