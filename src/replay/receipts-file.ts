// Writes `receipts.jsonl` bit by bit into a draft, which replaces the file only when the replay has ended.

import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { withFileErrors } from '../files/read.js';
import { makeDraftPath } from '../files/write.js';
import { registerCleanup } from '../process/cleanup.js';

export interface ReceiptsFile {
  append(lines: Buffer): void;
  /** Moves the draft into place. */
  keep(): void;
  /** Removes the draft, unless it was kept. */
  discard(): void;
}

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
