// The answer of `init`, as `--json` prints it.

/** A field that `init` drafted from the samples' values, for the user to review. */
export interface DraftedField {
  name: string;
  /** Its path in the old sample and in the new one. */
  old: string;
  new: string;
  /** What changed, and what was assumed. */
  change: string;
}

/** A question that the samples cannot answer. The matrix file has it as a SETTLE comment. */
export interface OpenQuestion {
  code: 'ambiguous' | 'unconfirmed' | 'changed' | 'only-old' | 'only-new' | 'nothing-shared' | 'undeclared';
  message: string;
}

export interface InitAnswer {
  fourcell: 1;
  command: 'init';
  ok: true;
  /** The matrix file. */
  file: string;
  /** What the project was drafted from: the built-in example, one version's samples, two samples, or those and code. */
  mode: 'example' | 'pin' | 'samples' | 'code';
  /** The two samples. Null if none were given, or only one. */
  samples: { old: string; new: string } | null;
  /** With code: the paths of the changes that break it. */
  breaks?: string[] | undefined;
  fields: DraftedField[];
  questions: OpenQuestion[];
  /** The files that were written, or that would be in a dry run. Files that need no change are left out. */
  written: string[];
  /** The written files that existed before. A `.bak` copy of each is kept. */
  replaced: string[];
  /** The starter builds, which the user's own code is to replace. */
  builds: string[];
  /** The command to run next. */
  next: string;
}
