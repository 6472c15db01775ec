// The answer of `fourcell verify`.
/** One way in which a payload or a tool call breaks its contract. */
export interface ContractProblem {
  /** `missing-key`, `undeclared-key`, `wrong-type`, `unknown-tool` and so on. */
  code: string;
  /** Inside the payload, or inside the call's arguments. `$` is the whole of it. */
  path: string;
  message: string;
  hint?: string | undefined;
  /** The file, `stdin`, or the command or producer that printed it. */
  source?: string | undefined;
  /** The line in `source`. */
  line?: number | undefined;
  /** For a tool call: the name that was called. */
  tool?: string | undefined;
}

export interface ProducerResult {
  name: string;
  emits: string;
  /** Its line in the matrix file. */
  line: number;
  ok: boolean;
  /** How many payloads it printed. */
  checked: number;
  problems: ContractProblem[];
}

export interface VerifyAnswer {
  fourcell: 1;
  command: 'verify';
  ok: boolean;
  mode: 'schema' | 'version' | 'tools' | 'producers';
  /** The schema, the version, the tools' path or the matrix file. */
  against: string;
  /** How many payloads or calls there were. */
  checked: number;
  /** How many of them have a problem. */
  failed: number;
  /** The first 1,000 in the order of the input, or the first 1,000 of each producer. */
  problems: ContractProblem[];
  /** How many more problems there are. */
  omitted: number;
  producers?: ProducerResult[] | undefined;
  /** The reports that were written, or that would be in a dry run. */
  written?: string[] | undefined;
}
