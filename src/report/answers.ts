// The type of every JSON answer. json-schemas/answer.schema.json is generated from it.
import type { CheckAnswer } from '../check/answer.js';
import type { DiffAnswer } from '../diff/answer.js';
import type { FuzzAnswer } from '../fuzz/answer.js';
import type { GateAnswer } from '../gate/answer.js';
import type { ImpactAnswer } from '../impact/answer.js';
import type { InitAnswer } from '../init/answer.js';
import type { LockAnswer } from '../lock/answer.js';
import type { ExplainAnswer } from '../problems/pages.js';
import type { ReplayAnswer } from '../replay/answer.js';
import type { RunAnswer } from '../run/answer.js';
import type { SoakAnswer } from '../soak/answer.js';
import type { SpikeAnswer } from '../spike/spike.js';
import type { VerifyAnswer } from '../verify/answer.js';

/** An answer of a command that takes `--consumer`. */
interface Narrowable {
  /** The consumers that `--consumer` left out. The answer says nothing about them. */
  consumersLeftOut?: string[] | undefined;
}

/** What a command prints with `--json`. Later releases may add keys, and codes of findings and risks. */
export type Answer =
  | (RunAnswer & Narrowable)
  | (FuzzAnswer & Narrowable)
  | (ImpactAnswer & Narrowable)
  | (CheckAnswer & Narrowable)
  | DiffAnswer
  | (ReplayAnswer & Narrowable)
  | GateAnswer
  | VerifyAnswer
  | LockAnswer
  | SpikeAnswer
  | SoakAnswer
  | InitAnswer
  | ExplainAnswer;
