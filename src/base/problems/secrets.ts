// Keeps credentials out of all that Fourcell prints, writes or returns: the value of PAY_API_KEY becomes <PAY_API_KEY>.
// Each process has one list of secrets, which starts with those of its own environment.

import { unescape as decodeUrlPart } from 'node:querystring';

/** A word in a name that announces a credential: `STRIPE_KEY`, `x-auth-token`, `PGPASSWORD`. */
const CREDENTIAL_WORD =
  /(^|_)((api|access|private|secret)?keys?|pass|pw|pat|dsn|auth|authentication|authorization|bearer|jwt|cookies?|salt)\d*(_|$)|(token|secret|password|passwd|passphrase|credential|_pwd)s?\d*(_|$)|webhook_url$/;
/** A last word that says the value only describes a credential: `TOKEN_URL`, `SSH_KEY_FILE`. */
const DESCRIBING_WORD =
  /_((?<!webhook_)url|uri|endpoint|host|domain|file|path|dir|sock|name|type|mode|method|provider|prefix|field|column|ttl|scope|issuer|audience|algorithm|region|version|user|username)$/;
/** These "keys" usually name a column or a property, as in `SORT_KEY=created_at`. */
const DATA_KEY = /(^|_)(sort|partition|primary|foreign|hash|range|cache|routing|id|group|lookup)_keys?(_|$)/;

const SWITCH_OR_NUMBER = /^(true|false|null|none|undefined|enabled|disabled|required|optional|[-+]?[\d.]+)$/i;
const FILE_PATH = /^(~|\.{0,2}|[a-z]:)[\\/]|^[\w./-]+\.(json|pem|key|txt|ya?ml)$/i;
/** A key in base64 may start with a slash, and is still no path. */
const BASE64_KEY = /^(?=.*[A-Z])(?=.*\d)[A-Za-z\d+/=]{20,}$/;
const PLACEHOLDER = /\{(url|port|file|payload|context)\}/;

const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/;
const AUTH_SCHEME = /^(bearer|basic|token) +/i;

/** `X-Api-Key`, `apiKey` and `API_KEY` all end in `api_key`. */
function toSnakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]+/g, '_')
    .toLowerCase();
}

export function isCredentialName(name: string): boolean {
  const words = toSnakeCase(name);
  return CREDENTIAL_WORD.test(words) && !DESCRIBING_WORD.test(words) && !/(idempotency|public)_key/.test(words);
}

function isOrdinaryValue(name: string, value: string): boolean {
  if (SWITCH_OR_NUMBER.test(value) || PLACEHOLDER.test(value) || name.includes(value)) return true;
  if (FILE_PATH.test(value) && !BASE64_KEY.test(value)) return true;
  return DATA_KEY.test(toSnakeCase(name)) && /^[A-Za-z_.:-]+$/.test(value);
}

/** The mask of a signing secret, and of any other hidden value that has no name. */
export const REDACTED = '[redacted]';

export type Variables = Readonly<Record<string, string | undefined>>;

/** A shorter secret cannot be told from other text at all. */
const MIN_SECRET_LENGTH = 4;
/** What stands before a credential in a URL, a form or a header. */
const CREDENTIAL_PREFIX = String.raw`(?:[Kk]ey|KEY|[Tt]oken|[Ss]ecret|[Pp]ass(?:word)?|[Pp]wd|[Aa]uth)["']?[=:] ?["']?|Bearer |://[^\s/:@]*:`;
/** Longer words that a credential variable often holds in development, or that our own answers are made of. */
const COMMON_WORD =
  /^(password|postgres(ql)?|changeme|development|production|localhost|database|internal|external|anonymous|placeholder|customer|fourcell|findings|preserved|rejected|unresolved)$/i;
const BASE64_RUN = /[\w+/-]{8,}={0,2}/g;

interface SecretPatterns {
  masksByForm: Map<string, string>;
  /** Matches each form of each secret. */
  plain: RegExp;
  /** Matches a text that may hold a secret, plainly or in base64. Most texts need only this test. */
  quickTest: RegExp;
}

const masksBySecret = new Map<string, string>();
const secretsByMask = new Map<string, string>();
/** Made when it is first needed, and again after a new secret. */
let cachedPatterns: SecretPatterns | undefined;

const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export function addSecret(secret: string, mask: string = REDACTED): void {
  if (secret.length < MIN_SECRET_LENGTH) return;
  if (mask !== REDACTED) secretsByMask.set(mask, secret);
  // Of two masks for one value, the one that sorts last is used, so that every process picks the same.
  if (mask <= (masksBySecret.get(secret) ?? '')) return;
  masksBySecret.set(secret, mask);
  cachedPatterns = undefined;
}

/** Adds the credentials among some variables or headers: a whole value if its name says so, and the password of a URL. */
export function addSecretVariables(variables: Variables): void {
  for (const [name, value = ''] of Object.entries(variables)) {
    const bare = value.trim().replace(AUTH_SCHEME, '');
    if (isCredentialName(name) && !isOrdinaryValue(name, bare)) addSecret(bare, `<${name}>`);
    const password = URL_PASSWORD.exec(value)?.[1] ?? '';
    for (const form of [password, decodeUrlPart(password)]) addSecret(form, `<${name}_PASSWORD>`);
  }
}

addSecretVariables(process.env);

/** The secret as it is, in a URL, in a form and in JSON. Output is often read line by line, so long lines count too. */
function listEncodedForms(secret: string): string[] {
  const inForm = new URLSearchParams({ s: secret }).toString().slice('s='.length);
  const inUrl = encodeURIComponent(Buffer.from(secret).toString());
  const inQuery = new URL(`http://host/?${secret.replaceAll('#', '%23')}`).search.slice(1);
  const inJson = JSON.stringify(secret).slice(1, -1);
  const lines = secret.split(/\r?\n/).filter((line) => line.length >= 32);
  const forms = [secret, inForm, inUrl, inUrl.replaceAll('%2F', '/'), inQuery, ...lines];
  return [...forms, inJson, inJson.replaceAll('/', '\\/'), JSON.stringify(inJson).slice(1, -1)];
}

/** The easier a secret is to mistake for ordinary text, the more of its surroundings must agree. */
function toPattern(form: string): string {
  const literal = escapeRegExp(form);
  const isAmbiguous = form.length < 6 || /^([A-Za-z]{1,7}|[\d.]+)$/.test(form) || COMMON_WORD.test(form);
  if (isAmbiguous) return `${literal}(?<=(?:${CREDENTIAL_PREFIX})${literal})(?!\\w)`;
  return form.length < 8 ? `(?<!\\w)${literal}(?!\\w)` : literal;
}

/** Base64 writes three bytes at a time, so a secret has three looks, by how many bytes come before it. */
function listBase64Patterns(secret: string): string[] {
  return [0, 1, 2].flatMap((skipped) => {
    const bytes = Buffer.from(secret).subarray(skipped);
    const encoded = bytes.toString('base64', 0, bytes.length - (bytes.length % 3));
    return encoded === '' ? [] : [encoded.replaceAll('+', '[+-]').replaceAll('/', '[/_]')];
  });
}

function buildPatterns(): SecretPatterns {
  const masksByForm = new Map<string, string>();
  for (const [secret, mask] of masksBySecret) {
    for (const form of listEncodedForms(secret)) {
      if (form.length >= MIN_SECRET_LENGTH) masksByForm.set(form, mask);
    }
  }
  // One secret may start with another, so the longest is tried first.
  const patterns = [...masksByForm.keys()].sort((a, b) => b.length - a.length).map(toPattern);
  const inBase64 = [...masksBySecret.keys()].flatMap(listBase64Patterns);
  return {
    masksByForm,
    plain: new RegExp(patterns.join('|'), 'g'),
    quickTest: new RegExp([...patterns, ...inBase64].join('|')),
  };
}

function maskPlainText(text: string, { plain, masksByForm }: SecretPatterns): string {
  return text.replace(plain, (form) => masksByForm.get(form) ?? REDACTED);
}

/** Decodes, masks and encodes again, so that all else in the base64 is still there to be compared. */
function maskBase64(run: string, secrets: SecretPatterns): string {
  // The run may start with letters that are no part of the base64, as in a URL's path.
  for (let start = 0; start < 4; start++) {
    const decoded = Buffer.from(run.slice(start), 'base64').toString('latin1');
    const masked = maskPlainText(decoded, secrets);
    if (masked !== decoded) return run.slice(0, start) + Buffer.from(masked, 'latin1').toString('base64');
  }
  return run;
}

/** Undefined if there are no secrets. */
function getPatterns(): SecretPatterns | undefined {
  if (masksBySecret.size > 0) cachedPatterns ??= buildPatterns();
  return cachedPatterns;
}

export function maskText(text: string): string {
  const secrets = getPatterns();
  if (text.length < MIN_SECRET_LENGTH || !secrets?.quickTest.test(text)) return text;
  return maskPlainText(text, secrets).replace(BASE64_RUN, (run) => maskBase64(run, secrets));
}

/** A value with each text in it changed, keys too. Parts that do not change are shared, and class instances are kept. */
export function mapTexts<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => mapTexts(item, change));
    return items.some((item, i) => item !== value[i]) ? (items as T) : value;
  }
  if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) return value;
  let isChanged = false;
  const properties = Object.keys(value).map((key): [string, PropertyDescriptor] => {
    const property = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
    const { get, value: before } = property;
    // An answer makes its payloads only when they are asked for, and that must stay so.
    if (get) property.get = () => mapTexts(get.call(value), change);
    else property.value = mapTexts(before, change);
    const newKey = change(key);
    isChanged ||= get !== undefined || !Object.is(property.value, before) || newKey !== key;
    return [newKey, property];
  });
  return isChanged ? (Object.defineProperties({}, Object.fromEntries(properties)) as T) : value;
}

/** Masks the texts in a value. Do this before the value is written in any format, which may escape or wrap a secret. */
export function maskValue<T>(value: T): T {
  return getPatterns() ? mapTexts(value, maskText) : value;
}

function mayHoldSecret(value: unknown, quickTest: RegExp): boolean {
  if (typeof value === 'string') return quickTest.test(value);
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => mayHoldSecret(item, quickTest));
  for (const key in value) {
    if (quickTest.test(key) || mayHoldSecret((value as Record<string, unknown>)[key], quickTest)) return true;
  }
  return false;
}

/** `maskValue` for plain data, such as a reading. It is much quicker when there is nothing to mask. */
export function maskData<T>(value: T): T {
  const secrets = getPatterns();
  return secrets && mayHoldSecret(value, secrets.quickTest) ? maskValue(value) : value;
}

/** Turns masks back into today's secrets, for a payload or context that Fourcell stored and must now send again. */
export function unmaskValue<T>(value: T): T {
  if (secretsByMask.size === 0) return value;
  return mapTexts(value, (text) => text.replace(/<[\w-]+>/g, (mask) => secretsByMask.get(mask) ?? mask));
}
