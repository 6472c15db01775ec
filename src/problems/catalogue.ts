/** What a sentence about a check can draw on. Every value is already text. */
interface Words {
  /** The build, or the adapter that stopped the payload. */
  who: string;
  /** What was read and what should have been: `price as 0 USD, not 100 USD`. */
  difference: string;
  /** The reading, in short. */
  reading: string;
  /** What the payload is: ``when `price` is missing``, or `on the v2 payload`. */
  situation: string;
  /** Why it went wrong, if that can be told. */
  cause: string | undefined;
  /** What the build, the adapter or the schema said. */
  message: string;
  field: string;
  /** Whether a scenario's `expect` applies. Generated and recorded payloads have none. */
  hasExpect: boolean;
  /** Whether the payload went through adapters, or is of another version than the build's. */
  route: 'home' | 'direct' | 'adapter';
  /** `3 of 5 agreed`, for a model. */
  agreement: string;
}

interface Wording {
  message(words: Words): string;
  hint(words: Words): string;
}

const because = ({ cause, situation }: Words): string => (cause ? `: ${cause}` : ` ${situation}`);
const REFUSE = 'throw, exit non-zero or return { unresolved: "why" }';

const BRIDGE: Readonly<Record<Words['route'], string>> = {
  home: 'Make the build give the same reading for this payload, or refuse it.',
  direct: 'Bridge this cell with an adapter or dual fields, make the build refuse this version, or claim cutover.',
  adapter: 'Correct the adapter, or make it refuse what it cannot convert.',
};

/** The wording of every way in which a check can fail. */
const PROBLEMS = {
  'wrong-reading': {
    message: (d) => `${d.who} read ${d.difference}${because(d)}`,
    hint: (d) => BRIDGE[d.route],
  },
  'no-reference': {
    message: (d) => `${d.who} read ${d.difference}${because(d)}`,
    hint: (d) =>
      d.hasExpect
        ? "Correct the build or the scenario's expect. No reading is right until a home build meets it."
        : 'Add or mend a build written for this version, or refuse the payload. If a field may be absent, declare its default, or optional.',
  },
  unsayable: {
    message: (d) => `${d.who} read ${d.reading} from a payload that its version cannot express: ${d.cause}`,
    hint: () => `The build or its adapter must refuse such a payload: ${REFUSE}.`,
  },
  'home-refuses': {
    message: (d) => `${d.who} read ${d.reading} where the home build refuses ("${d.message}")${because(d)}`,
    hint: () => 'Make both refuse this payload, or both read it.',
  },
  guessed: {
    message: (d) => `${d.who} depends on ${d.field}, yet reads the same ${d.situation}: it guesses`,
    hint: () => `Refuse instead: ${REFUSE}. If absence has a meaning, declare the field's default, or optional.`,
  },
  invented: {
    message: (d) => `${d.who} read ${d.difference} ${d.situation}`,
    hint: () => `Refuse instead (${REFUSE}), or give null for the parts that it cannot know.`,
  },
  'null-reading': {
    message: (d) => `${d.who} gave a bare null ${d.situation}, which whatever comes next would take for a value`,
    hint: () => `Refuse instead: ${REFUSE}; for jq, add -e. If null is its way to refuse, set unresolvedWhen: null.`,
  },
  'list-changed': {
    message: (d) => `${d.who} read ${d.difference} ${d.situation}: the list changed length without a word`,
    hint: () => 'Refuse the payload, or keep the item and give null for what is unknown.',
  },
  'conflict-read': {
    message: (d) => `${d.who} read ${d.reading} though ${d.cause}`,
    hint: (d) => `Compare the two spellings and refuse if they differ, or give ${d.field} a prefer- policy.`,
  },
  'not-refused': {
    message: (d) => `${d.who} must refuse, but read ${d.reading} ${d.situation}`,
    hint: () => `Make it ${REFUSE}, or change the claim.`,
  },
  refused: {
    message: (d) => `${d.who} refused ("${d.message}")${because(d)}`,
    hint: (d) => (d.route === 'direct' ? BRIDGE.direct : 'This payload has a meaning, so it must be read.'),
  },
  'acted-then-refused': {
    message: (d) => `${d.who} refused ${d.situation}, but only after it had sent ${d.difference}`,
    hint: () => 'The call went out all the same. Check the payload before acting on it.',
  },
  'zero-as-missing': {
    message: (d) => `${d.who} answers the same when ${d.field} is 0 as when it is missing`,
    hint: () =>
      'Test for absence, not for a falsy value: zero is a value. If zero is not allowed, say so in the schema.',
  },
  'invalid-output': {
    message: (d) => `${d.who} wrote a payload that its target's schema refuses: ${d.message}`,
    hint: () => BRIDGE.adapter,
  },
  'round-trip': {
    message: (d) => `the codec of ${d.field} does not decode what it encodes: ${d.cause}`,
    hint: () =>
      'Make decode(encode(value)) give the value back, or make encode throw for a value that it cannot write.',
  },
  lossy: {
    message: (d) => `${d.who} read ${d.difference}: a lossy adapter rounded the value`,
    hint: () => 'Rounding passes only for generated and replayed payloads. Use a value that both versions can hold.',
  },
  error: {
    message: (d) => `${d.who} failed ${d.situation}: ${d.message}`,
    hint: () => 'A hang or a crash is never a refusal. Mend it, or raise timeoutMs. --verbose shows what it printed.',
  },
  unverified: {
    message: (d) => `${d.who} is shown a text without enough recorded answers ${d.situation}`,
    hint: () => 'Record them with "fourcell soak", or render only the keys that the model needs.',
  },
  noisy: {
    message: (d) => `${d.who} is noisy: it also gives ${d.reading} when nothing has changed (${d.agreement})`,
    hint: () => 'This is the model, not the migration. Lower its temperature, or compare less with decide or ignore.',
  },
} satisfies Record<string, Wording>;

export type ProblemCode = keyof typeof PROBLEMS;

/** Why a check did not pass, and what to do. */
export interface Problem {
  /** Stable from release to release, though later ones may add codes. */
  code: string;
  message: string;
  hint: string;
}

export interface Details extends Words {
  code: ProblemCode;
  /** A key of the matrix file that would cure it, if it is a false alarm. */
  cure?: string | undefined;
}

export function wordProblem(details: Details): Problem {
  const wording: Wording = PROBLEMS[details.code];
  const hint = [wording.hint(details), details.cure].filter(Boolean).join(' ');
  return { code: details.code, message: wording.message(details), hint };
}
