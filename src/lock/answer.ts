// The JSON answer of `lock`.

export type PinRole = 'matrix' | 'schema' | 'fixture' | 'recording' | 'extra';

export interface PinChange {
  /** Relative to the matrix file. */
  path: string;
  role: PinRole;
  /** `repinned`: it matches the lock, but has changed since the commit of `--since`, and no fixture changed with it. */
  change: 'differs' | 'new' | 'gone' | 'repinned';
}

export interface LockAnswer {
  fourcell: 1;
  command: 'lock';
  ok: boolean;
  /** `check` compares with the pins, and `write` replaces them. */
  mode: 'check' | 'write';
  /** The matrix file's name. */
  file: string;
  /** Whether `fourcell.lock` held pins for this matrix file before the command ran. */
  exists: boolean;
  /** How many files there are to pin. */
  pinned: number;
  /** The paths of `changes`. With no pins, every file is new. */
  changed: string[];
  changes: PinChange[];
  /** The ref that was given, and whether its commit had pins. If not, the commit's files were hashed instead. */
  since?: { ref: string; hadPins: boolean } | undefined;
  /** Why the project does not load, if so. Only the files that were pinned have then been compared. */
  unloadable?: string | undefined;
  /** The lock, if it was written or would be in a dry run. */
  written?: string[] | undefined;
}
