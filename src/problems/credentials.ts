// Decides, by its name and its look, whether a variable or an HTTP header holds a credential.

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

function tryDecodeUrlPart(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export interface Credential {
  name: string;
  value: string;
}

/** The credentials in one variable: its whole value if its name says so, and the password of a URL that it holds. */
export function findCredentials(name: string, value: string): Credential[] {
  const found: Credential[] = [];
  const bare = value.trim().replace(AUTH_SCHEME, '');
  if (isCredentialName(name) && !isOrdinaryValue(name, bare)) found.push({ name, value: bare });
  const password = URL_PASSWORD.exec(value)?.[1];
  if (password !== undefined) {
    for (const spelling of [password, tryDecodeUrlPart(password)]) {
      found.push({ name: `${name}_PASSWORD`, value: spelling });
    }
  }
  return found;
}
