// The message and the hint for each way in which a check can fail, and the longer entries that `fourcell explain`
// prints.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** The pieces of text from which a message is put together. */
interface MessageValues {
  /** The build, or the adapter that stopped the payload. */
  who: string;
  /** What was read and what should have been: `price as 0 USD, not 100 USD`. */
  difference: string;
  /** The reading, in short. */
  reading: string;
  /** Which payload it was: ``when `price` is missing``, or `on the v2 payload`. */
  description: string;
  /** Why it went wrong, if that is known. */
  cause: string | undefined;
  /** What the build, the adapter or the schema said. */
  message: string;
  field: string;
  /** Whether a scenario's `expect` applies. Generated and recorded payloads have none. */
  hasExpect: boolean;
  /** `home`: the payload is of the build's own version. `direct`: of another. `adapter`: it went through adapters. */
  route: 'home' | 'direct' | 'adapter';
  /** `3 of 5 agreed`, for a model. */
  agreement: string;
}

interface Wording {
  message(words: MessageValues): string;
  hint(words: MessageValues): string;
}

const formatReason = ({ cause, description }: MessageValues): string => (cause ? `: ${cause}` : ` ${description}`);
const WAYS_TO_REFUSE = 'throw, exit non-zero or return { unresolved: "why" }';

const HINT_BY_ROUTE: Readonly<Record<MessageValues['route'], string>> = {
  home: 'Make the build give the same reading for this payload, or refuse it.',
  direct: 'Bridge this cell with an adapter or dual fields, make the build refuse this version, or claim cutover.',
  adapter: 'Correct the adapter, or make it refuse what it cannot convert.',
};

const PROBLEMS = {
  'wrong-reading': {
    message: (words) => `${words.who} read ${words.difference}${formatReason(words)}`,
    hint: (words) => HINT_BY_ROUTE[words.route],
  },
  'no-reference': {
    message: (words) => `${words.who} read ${words.difference}${formatReason(words)}`,
    hint: (words) =>
      words.hasExpect
        ? "Correct the build or the scenario's expect. No reading is right until a home build meets it."
        : 'Add or mend a build written for this version, or refuse the payload. If a field may be absent, declare its default, or optional.',
  },
  unsayable: {
    message: (words) =>
      `${words.who} read ${words.reading} from a payload that its version cannot express: ${words.cause}`,
    hint: () => `The build or its adapter must refuse such a payload: ${WAYS_TO_REFUSE}.`,
  },
  'home-refuses': {
    message: (words) =>
      `${words.who} read ${words.reading} where the home build refuses ("${words.message}")${formatReason(words)}`,
    hint: () => 'Make both refuse this payload, or both read it.',
  },
  guessed: {
    message: (words) => `${words.who} depends on ${words.field}, yet reads the same ${words.description}: it guesses`,
    hint: () =>
      `Refuse instead: ${WAYS_TO_REFUSE}. If absence has a meaning, declare the field's default, or optional.`,
  },
  invented: {
    message: (words) => `${words.who} read ${words.difference} ${words.description}`,
    hint: () => `Refuse instead (${WAYS_TO_REFUSE}), or give null for the parts that it cannot know.`,
  },
  'null-reading': {
    message: (words) =>
      `${words.who} gave a bare null ${words.description}, which whatever comes next would take for a value`,
    hint: () =>
      `Refuse instead: ${WAYS_TO_REFUSE}; for jq, add -e. If null is its way to refuse, set unresolvedWhen: null.`,
  },
  'list-changed': {
    message: (words) =>
      `${words.who} read ${words.difference} ${words.description}: the list's length changed, and it did not refuse`,
    hint: () => 'Refuse the payload, or keep the item and give null for what is unknown.',
  },
  'conflict-read': {
    message: (words) => `${words.who} read ${words.reading} though ${words.cause}`,
    hint: (words) => `Compare the two spellings and refuse if they differ, or give ${words.field} a prefer- policy.`,
  },
  'not-refused': {
    message: (words) => `${words.who} must refuse, but read ${words.reading} ${words.description}`,
    hint: () => `Make it ${WAYS_TO_REFUSE}, or change the claim.`,
  },
  refused: {
    message: (words) => `${words.who} refused ("${words.message}")${formatReason(words)}`,
    hint: (words) =>
      words.route === 'direct' ? HINT_BY_ROUTE.direct : 'This payload has a meaning, so it must be read.',
  },
  'acted-then-refused': {
    message: (words) => `${words.who} refused ${words.description}, but only after it had sent ${words.difference}`,
    hint: () => 'The call went out all the same. Check the payload before acting on it.',
  },
  'zero-as-missing': {
    message: (words) => `${words.who} answers the same when ${words.field} is 0 as when it is missing`,
    hint: () =>
      'Test for absence, not for a falsy value: zero is a value. If zero is not allowed, say so in the schema.',
  },
  'invalid-output': {
    message: (words) => `${words.who} wrote a payload that its target's schema refuses: ${words.message}`,
    hint: () => HINT_BY_ROUTE.adapter,
  },
  'round-trip': {
    message: (words) => `the codec of ${words.field} does not decode what it encodes: ${words.cause}`,
    hint: () =>
      'Make decode(encode(value)) give the value back, or make encode throw for a value that it cannot write.',
  },
  lossy: {
    message: (words) => `${words.who} read ${words.difference}: a lossy adapter rounded the value`,
    hint: () => 'Rounding passes only for generated and replayed payloads. Use a value that both versions can hold.',
  },
  error: {
    message: (words) => `${words.who} failed ${words.description}: ${words.message}`,
    hint: () => 'A hang or a crash is never a refusal. Mend it, or raise timeoutMs. --verbose shows what it printed.',
  },
  unverified: {
    message: (words) => `${words.who} is shown a text without enough recorded answers ${words.description}`,
    hint: () => 'Record them with "fourcell soak", or render only the keys that the model needs.',
  },
  noisy: {
    message: (words) =>
      `${words.who} is noisy: it also gives ${words.reading} when nothing has changed (${words.agreement})`,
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

export interface ProblemDetails extends MessageValues {
  code: ProblemCode;
  /** Advice on a key of the matrix file that would stop the finding, if it is a false alarm. */
  settingHint?: string | undefined;
}

export function formatProblem(details: ProblemDetails): Problem {
  const wording: Wording = PROBLEMS[details.code];
  const hint = [wording.hint(details), details.settingHint].filter(Boolean).join(' ');
  return { code: details.code, message: wording.message(details), hint };
}

export interface ExplainAnswer {
  fourcell: 1;
  command: 'explain';
  ok: boolean;
  code: string;
  /** Its entry in the manual, as Markdown. */
  text: string;
}

/** Reads the entry for each code from docs/findings.md. That page ships in the package, so there is only one copy. */
export function readExplanations(): Map<string, string> {
  const page = readFileSync(createRequire(import.meta.url).resolve('#findings'), 'utf8');
  const entries = page.split(/^(?=#{1,3} )/m).flatMap((part) => {
    const [, code, text = ''] = /^### ([\w-]+)\s+(.*)/s.exec(part) ?? [];
    return code ? [[code, text.trim()] as const] : [];
  });
  return new Map(entries);
}
