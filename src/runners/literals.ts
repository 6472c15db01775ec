import { dirname, join } from 'node:path';
import jsTokens from 'js-tokens';
import { tryParseJson } from '../json/parse.js';
import { codeFilesOf, listPythonPath } from '../project/code-files.js';
import type { Code } from '../project/project.js';
import { pathsNamedBy } from '../project/project.js';

/** The constants in some code: the values at which it is likeliest to do something else. */
export interface Literals {
  texts: string[];
  numbers: number[];
  /** Every name and text in it, however many. */
  words: ReadonlySet<string>;
  /** Those of them that may be keys of something that it makes, and not only keys that it reads. */
  written: ReadonlySet<string>;
  /** The sources of its regular expressions. */
  patterns: string[];
  /** Runs of keys, as in `a.b?.c` or `a['b'].get('c')`. */
  chains: string[][];
  /** Each constant that is compared with something, and the key just before it. */
  tests: [key: string, constant: string | number][];
}

interface Lexeme {
  type: string;
  value: string;
}

const MOST_TEXTS = 150;
const MOST_NUMBERS = 80;
const LONGEST_TEXT = 60;
const LARGEST_FILE = 512 * 1024;

/** One scan for every other language: Python, jq, shell, Ruby, Go. A quote never reaches past its line. */
const ANY_LANGUAGE =
  /(?<StringLiteral>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(?<IdentifierName>[A-Za-z_]\w*)|(?<NumericLiteral>\d[\d_]*(?:\.\d+)?(?:[eE][+-]?\d+)?)|(?<Comment>#.*)|(?<Punctuator>[=!<>]+|\S)/g;
const COMPARES = /^(?:[=!]==?|[<>]=?|case|when|in|startsWith|endsWith|includes|has|startswith|endswith|test|contains)$/;
const CREDENTIAL =
  /^(?:[sr]k[_-]|whsec_|gh[pos]_|xox\w-|AKIA|Bearer .)|^(?=.*\d)(?=.*[a-z])[\w+/=-]{24,}$|:\/\/[^/]*:[^/]*@/i;
const NAMES_A_SECRET = /(?:secret|pass(?:word|phrase|wd)?|token|\wkey|auth|credentials?)['"]?$/i;
const NAMES_A_MODULE = /^(?:from|import|require)$/;

function tokensOf(text: string, isScript: boolean): Lexeme[] {
  const all: Lexeme[] = isScript
    ? [...jsTokens(text)]
    : [...text.matchAll(ANY_LANGUAGE)].map(({ 0: value, groups = {} }) => ({
        type: Object.keys(groups).find((name) => groups[name]) as string,
        value,
      }));
  return all.filter(({ type }) => !/Comment|WhiteSpace|LineTerminator/.test(type));
}

function textsIn({ type, value }: Lexeme): string[] {
  if (type === 'RegularExpressionLiteral')
    return (
      value
        .replace(/\/\w*$|\\[a-z]|\[.*?\]|\{.*?\}|\?:/gi, ' ')
        .replaceAll('\\', '')
        .match(/[\w.:@-]{2,}/g) ?? []
    );
  if (type !== 'StringLiteral' && type !== 'NoSubstitutionTemplate') return [];
  const body = value.slice(1, -1);
  return [(tryParseJson(`"${body}"`) as string | undefined) ?? body.replace(/\\(.)/g, '$1')];
}

interface Scanned extends Pick<Literals, 'chains' | 'tests' | 'patterns'> {
  written: Set<string>;
  ranks: Map<string | number, number>;
  words: Set<string>;
}

/** Notes each constant with its rank: 0 beside a comparison, 1 elsewhere, 2 for the key of a table. */
function scan(text: string, file: string, { ranks, words, written, chains, tests, patterns }: Scanned): void {
  let chain: string[] = [];
  const testsBefore = tests.length;
  const tokens = tokensOf(text, /\.[cm]?[jt]sx?$/.test(file));
  const at = (i: number): string => tokens[i]?.value ?? '';
  const numberAt = (i: number): number =>
    tokens[i]?.type === 'NumericLiteral' ? Number(at(i).replace(/_|n$/g, '')) : Number.NaN;
  for (const [i, token] of tokens.entries()) {
    for (const word of token.type === 'IdentifierName' ? [token.value] : textsIn(token)) {
      words.add(word);
      if (!at(i - 1).endsWith('.') || at(i - 1) === '...' || at(i + 1) === '=') written.add(word);
    }
    if (token.type === 'RegularExpressionLiteral') patterns.push(token.value.slice(1, token.value.lastIndexOf('/')));
    const before = at(i - 1) === '(' || at(i - 1) === '-' ? at(i - 2) : at(i - 1);
    const rank = COMPARES.test(before) || COMPARES.test(at(i + 1)) ? 0 : 1;
    const note = (value: string | number, as: number = rank, end: number = i): void => {
      ranks.set(value, Math.min(as, ranks.get(value) ?? as));
      // In `rate > 10 * price`, the key is not compared with 10.
      if (as === 0 && !/^[*/+%-]$/.test(at(end + 1)))
        tests.push([chains.at(-1)?.findLast((key) => !COMPARES.test(key)) ?? '', value]);
    };
    const isQuotedKey =
      token.type === 'StringLiteral' && (at(i - 1) === '[' || (at(i - 1) === '(' && at(i - 2) === 'get'));
    const key = isQuotedKey
      ? textsIn(token)[0]
      : token.type === 'IdentifierName' && token.value !== 'get'
        ? token.value
        : undefined;
    if (key !== undefined && (isQuotedKey || at(i - 1).endsWith('.'))) chain.push(key);
    else if (key !== undefined) {
      chain = [key];
      chains.push(chain);
    }
    const isSecret = /^[:=]$/.test(before) && NAMES_A_SECRET.test(at(i - 2));
    if (!NAMES_A_MODULE.test(before) && !isSecret)
      for (const found of textsIn(token)) if (found.length <= LONGEST_TEXT) note(found);
    if (token.type === 'IdentifierName' && at(i + 1) === ':' && /^[{,]$/.test(at(i - 1))) note(token.value, 2);
    let number = numberAt(i) * (at(i - 1) === '-' ? -1 : 1);
    if (at(i - 1) === '-' && Number.isFinite(number)) note(-number);
    // As in `30 * 24 * 3600`.
    for (let next = i + 1; Number.isFinite(number); next += 2) {
      note(number, rank, next - 1);
      number = at(next) === '*' ? number * numberAt(next + 1) : Number.NaN;
    }
  }
  for (const test of listIndirectTests(text, tests.slice(testsBefore))) tests.push(test);
}

/** `const limit = order.total;` and `const { total: limit } = order` each give a key a second name. */
const KEY_WITH_ALIAS =
  /\b(\w+)\s*=\s*[\w?.]+[.[]['"]?(\w+)['"]?\]?\s*(?:[;,\n]|\?\?|\|\|)|[{,]\s*(\w+):\s*([a-z]\w*)\s*(?=[,}])/g;
const NAMED_NUMBER = /\b(\w+)\s*=\s*(\d[\d_]*(?:\.\d+)?(?:e\d+)?)\s*[;,\n]/g;
const COMPARED_NAMES = /\b(\w+)['"\])]*\s*(?:[<>]=?|[=!]==?)\s*([A-Za-z_]\w*)\b(?!\s*[.(*/])/g;

/** The comparisons of a key with a constant in which one of the two goes by another name. */
function listIndirectTests(text: string, direct: Literals['tests']): Literals['tests'] {
  const numbers = new Map(
    [...text.matchAll(NAMED_NUMBER)].map(([, name, value = '']) => [name, Number(value.replaceAll('_', ''))]),
  );
  const withNamedNumber = [...text.matchAll(COMPARED_NAMES)].flatMap(([, key = '', name]): Literals['tests'] =>
    numbers.has(name) ? [[key, numbers.get(name) as number]] : [],
  );
  const keys = new Map([...text.matchAll(KEY_WITH_ALIAS)].map((match) => [match[1] ?? match[4], match[2] ?? match[3]]));
  const throughAlias = [...direct, ...withNamedNumber].flatMap(([name, constant]): Literals['tests'] =>
    keys.has(name) ? [[keys.get(name) as string, constant]] : [],
  );
  return [...withNamedNumber, ...throughAlias];
}

/** Where the JSON files that code names may be, which it would open as it runs. */
function tablesNamed(words: ReadonlySet<string>, folders: readonly string[]): string[] {
  const names = [...words].filter((word) => /^[\w./-]+\.json$/.test(word) && !/secret|credential/i.test(word));
  return [...new Set(folders)].flatMap((folder) => names.map((name) => join(folder, name)));
}

/** The constants in the files that some code names or imports by path, in a command's own words, and in `source`, a function's text. */
export function literalsOf(code: Code, dir: string, source?: string): Literals {
  const found: Scanned = {
    ranks: new Map(),
    words: new Set(),
    written: new Set(),
    patterns: [],
    chains: [],
    tests: [],
  };
  const { ranks, chains, tests, ...rest } = found;
  const plain = code.kind === 'delivered' ? code.code : code;
  for (const word of 'argv' in plain ? plain.argv.slice(1) : []) scan(word, '', found);
  if (source !== undefined) scan(source, 'function.js', found);
  const scanned = new Set<string>();
  const scanAll = (names: readonly string[]): void => {
    for (const [file, bytes] of codeFilesOf(dir, names, listPythonPath(code))) {
      if (!scanned.has(file) && bytes.length <= LARGEST_FILE && !bytes.includes(0)) scan(bytes.toString(), file, found);
      scanned.add(file);
    }
  };
  scanAll(pathsNamedBy(code));
  scanAll(tablesNamed(found.words, [dir, ...[...scanned].map((file) => dirname(file))]));
  const given =
    code.kind === 'delivered'
      ? [...Object.values(code.env), code.via?.kind === 'request' && code.via.sign?.secret]
      : [];
  // What is put into payloads may be shown in a report.
  const isSafe = (value: string | number): boolean =>
    typeof value === 'number' || !(given.includes(value) || CREDENTIAL.test(value));
  const ranked = [...ranks]
    .sort(([, a], [, b]) => a - b)
    .map(([value]) => value)
    .filter(isSafe);
  return {
    texts: ranked.filter((value) => typeof value === 'string').slice(0, MOST_TEXTS),
    numbers: ranked.filter((value) => typeof value === 'number').slice(0, MOST_NUMBERS),
    ...rest,
    chains: chains.filter(({ length }) => length > 1),
    tests: tests.filter(([, value]) => isSafe(value)),
  };
}
