// The error for a command that cannot do its job, with its exit code.

import { maskText } from './secrets.js';

const EXIT_CODES = {
  usage: 2,
  'invalid-matrix': 2,
  'invalid-schema': 2,
  'invalid-file': 2,
  'unstable-reading': 2,
  'opaque-reading': 2,
  internal: 2,
  'cannot-start': 3,
  'no-permission': 3,
  denied: 3,
  'denied-connection': 3,
  'not-found': 4,
  'needs-yes': 5,
  upstream: 6,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

/** A finding is never thrown as one of these. It is part of a command's answer. */
export class FourcellError extends Error {
  override readonly name: string = 'FourcellError';
  readonly code: ErrorCode;
  /** What to do about it. */
  readonly hint: string;
  readonly exitCode: number;

  constructor(code: ErrorCode, message: string, hint: string) {
    super(maskText(message));
    this.code = code;
    this.hint = maskText(hint);
    this.exitCode = EXIT_CODES[code];
  }
}

/** The message of anything that can be thrown. */
export function getErrorMessage(thrown: unknown): string {
  try {
    const message = (thrown as { message?: unknown } | null | undefined)?.message;
    if (typeof message === 'string' && message !== '') return message;
    return typeof thrown === 'object' && !(thrown instanceof Error) ? JSON.stringify(thrown) : String(thrown);
  } catch {
    return 'a value that cannot be shown';
  }
}
