/** A field that `init` drafted from the samples' values, for the user to review. */
export interface DraftedField {
  name: string;
  /** Its path in the old sample and in the new one. */
  old: string;
  new: string;
  /** What changed, and what was assumed. */
  change: string;
}

/** Something that the samples leave open. The matrix file has it as a comment. */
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
  /** The files that were written, or that would be in a dry run. One that is already as it should be is left out. */
  written: string[];
  /** Those of them that existed. Each keeps a `.bak`. */
  replaced: string[];
  /** The starter builds, which the user's own code is to replace. */
  builds: string[];
  /** The command to run next. */
  next: string;
}
