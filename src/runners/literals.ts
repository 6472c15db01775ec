// Scans a build's source code for constants and key names. Searches try these values first, because code is most
// likely to behave differently at them. The scan only guesses; real runs decide.

import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import jsTokens from 'js-tokens';
import { tryParseJson } from '../base/json/text.js';
import { listPythonPath, readCodeFiles } from '../project/code-files.js';
import { type Code, listPossiblePaths } from '../project/project.js';

export interface Literals {
  texts: string[];
  numbers: number[];
  /** Every identifier and string in the code. Unlike `texts`, it has no size limit. */
  words: ReadonlySet<string>;
  /** The words that may be keys which the code writes. `total` in `order.total` is only read. */
  writtenKeys: ReadonlySet<string>;
  /** The sources of its regular expressions. */
  patterns: string[];
  /** Chains of keys, as in `a.b?.c` or `a['b'].get('c')`. */
  chains: string[][];
  /** Comparisons with a constant: `order.total > 100` gives `['total', 100]`. */
  comparisons: [key: string, constant: string | number][];
  /** A hash of the source files. Undefined if none was found. */
  digest?: string | undefined;
}

interface Token {
  type: string;
  value: string;
}

const MAX_TEXTS = 150;
const MAX_NUMBERS = 80;
const MAX_TEXT_LENGTH = 60;
const MAX_FILE_BYTES = 512 * 1024;

/** A rough tokenizer for languages other than JavaScript: Python, jq, shell, Ruby, Go. A string ends with its line. */
const ANY_LANGUAGE =
  /(?<StringLiteral>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(?<IdentifierName>[A-Za-z_]\w*)|(?<NumericLiteral>\d[\d_]*(?:\.\d+)?(?:[eE][+-]?\d+)?)|(?<Comment>#.*)|(?<Punctuator>[=!<>]+|\S)/g;
const COMPARISON =
  /^(?:[=!]==?|[<>]=?|case|when|in|startsWith|endsWith|includes|has|startswith|endswith|test|contains)$/;
const CREDENTIAL =
  /^(?:[sr]k[_-]|whsec_|gh[pos]_|xox\w-|AKIA|Bearer .)|^(?=.*\d)(?=.*[a-z])[\w+/=-]{24,}$|:\/\/[^/]*:[^/]*@/i;
const NAMES_A_SECRET = /(?:secret|pass(?:word|phrase|wd)?|token|\wkey|auth|credentials?)['"]?$/i;
const NAMES_A_MODULE = /^(?:from|import|require)$/;

function tokenize(text: string, isScript: boolean): Token[] {
  const all: Token[] = isScript
    ? [...jsTokens(text)]
    : [...text.matchAll(ANY_LANGUAGE)].map(({ 0: value, groups = {} }) => ({
        type: Object.keys(groups).find((name) => groups[name]) as string,
        value,
      }));
  return all.filter(({ type }) => !/Comment|WhiteSpace|LineTerminator/.test(type));
}

/** Returns the value of a string token, or the plain words in a regular expression. */
function extractTexts({ type, value }: Token): string[] {
  if (type === 'RegularExpressionLiteral') {
    const withoutSyntax = value.replace(/\/\w*$|\\[a-z]|\[.*?\]|\{.*?\}|\?:/gi, ' ').replaceAll('\\', '');
    return withoutSyntax.match(/[\w.:@-]{2,}/g) ?? [];
  }
  if (type !== 'StringLiteral' && type !== 'NoSubstitutionTemplate') return [];
  const body = value.slice(1, -1);
  return [(tryParseJson(`"${body}"`) as string | undefined) ?? body.replace(/\\(.)/g, '$1')];
}

/** What has been found so far. `ranks` has every constant. */
interface ScanResults extends Pick<Literals, 'chains' | 'comparisons' | 'patterns'> {
  words: Set<string>;
  writtenKeys: Set<string>;
  ranks: Map<string | number, number>;
}

/** Constants with a lower rank are tried first. */
const RANK = { compared: 0, other: 1, objectKey: 2 };

/** Adds the words, key chains, constants and comparisons of one file to what was scanned before. */
function scan(
  text: string,
  file: string,
  { ranks, words, writtenKeys, chains, comparisons, patterns }: ScanResults,
): void {
  const tokens = tokenize(text, /\.[cm]?[jt]sx?$/.test(file));
  const comparisonsBefore = comparisons.length;
  const at = (i: number): string => tokens[i]?.value ?? '';
  const numberAt = (i: number): number =>
    tokens[i]?.type === 'NumericLiteral' ? Number(at(i).replace(/_|n$/g, '')) : Number.NaN;

  let chain: string[] = [];
  const addToChain = (token: Token, i: number): void => {
    const isSubscript = at(i - 1) === '[' || (at(i - 1) === '(' && at(i - 2) === 'get');
    if (token.type === 'StringLiteral' && isSubscript) chain.push(...extractTexts(token));
    if (token.type !== 'IdentifierName' || token.value === 'get') return;
    if (!at(i - 1).endsWith('.')) {
      chain = [];
      chains.push(chain);
    }
    chain.push(token.value);
  };

  const addConstant = (value: string | number, rank: number, lastToken: number): void => {
    ranks.set(value, Math.min(rank, ranks.get(value) ?? rank));
    // In `rate > 10 * price`, the key is not compared with 10.
    if (rank === RANK.compared && !/^[*/+%-]$/.test(at(lastToken + 1)))
      comparisons.push([chains.at(-1)?.findLast((key) => !COMPARISON.test(key)) ?? '', value]);
  };

  for (const [i, token] of tokens.entries()) {
    const isName = token.type === 'IdentifierName';
    const texts = extractTexts(token);
    const isOnlyRead = at(i - 1).endsWith('.') && at(i - 1) !== '...' && at(i + 1) !== '=';
    for (const word of isName ? [token.value] : texts) {
      words.add(word);
      if (!isOnlyRead) writtenKeys.add(word);
    }
    if (token.type === 'RegularExpressionLiteral') patterns.push(token.value.slice(1, token.value.lastIndexOf('/')));
    addToChain(token, i);

    const before = at(i - 1) === '(' || at(i - 1) === '-' ? at(i - 2) : at(i - 1);
    const rank = COMPARISON.test(before) || COMPARISON.test(at(i + 1)) ? RANK.compared : RANK.other;
    const isSecret = /^[:=]$/.test(before) && NAMES_A_SECRET.test(at(i - 2));
    if (!NAMES_A_MODULE.test(before) && !isSecret)
      for (const found of texts) if (found.length <= MAX_TEXT_LENGTH) addConstant(found, rank, i);
    if (isName && at(i + 1) === ':' && /^[{,]$/.test(at(i - 1))) addConstant(token.value, RANK.objectKey, i);
    // A minus may be a sign or a subtraction, so the number is added both ways.
    let number = numberAt(i) * (at(i - 1) === '-' ? -1 : 1);
    if (at(i - 1) === '-' && Number.isFinite(number)) addConstant(-number, rank, i);
    // `30 * 24 * 3600` adds each running product.
    for (let last = i; Number.isFinite(number); last += 2) {
      addConstant(number, rank, last);
      number = at(last + 1) === '*' ? number * numberAt(last + 2) : Number.NaN;
    }
  }
  for (const comparison of listIndirectComparisons(text, comparisons.slice(comparisonsBefore)))
    comparisons.push(comparison);
}

/** `const limit = order.total;` and `const { total: limit } = order` each give a key a second name. */
const KEY_WITH_ALIAS =
  /\b(\w+)\s*=\s*[\w?.]+[.[]['"]?(\w+)['"]?\]?\s*(?:[;,\n]|\?\?|\|\|)|[{,]\s*(\w+):\s*([a-z]\w*)\s*(?=[,}])/g;
const NAMED_NUMBER = /\b(\w+)\s*=\s*(\d[\d_]*(?:\.\d+)?(?:e\d+)?)\s*[;,\n]/g;
const COMPARED_NAMES = /\b(\w+)['"\])]*\s*(?:[<>]=?|[=!]==?)\s*([A-Za-z_]\w*)\b(?!\s*[.(*/])/g;

/** Finds the comparisons in which the key or the constant is behind a variable, as in `total > LIMIT`. */
function listIndirectComparisons(text: string, direct: Literals['comparisons']): Literals['comparisons'] {
  const numbers = new Map(
    [...text.matchAll(NAMED_NUMBER)].map(([, name, value = '']) => [name, Number(value.replaceAll('_', ''))]),
  );
  const withNamedNumber = [...text.matchAll(COMPARED_NAMES)].flatMap(([, key = '', name]): Literals['comparisons'] =>
    numbers.has(name) ? [[key, numbers.get(name) as number]] : [],
  );
  const keys = new Map([...text.matchAll(KEY_WITH_ALIAS)].map((match) => [match[1] ?? match[4], match[2] ?? match[3]]));
  const throughAlias = [...direct, ...withNamedNumber].flatMap(([name, constant]): Literals['comparisons'] =>
    keys.has(name) ? [[keys.get(name) as string, constant]] : [],
  );
  return [...withNamedNumber, ...throughAlias];
}

/** Lists the possible paths of the JSON files that the code names, such as a table of rates that it opens at run time. */
function listNamedJsonFiles(words: ReadonlySet<string>, folders: readonly string[]): string[] {
  const names = [...words].filter((word) => /^[\w./-]+\.json$/.test(word) && !/secret|credential/i.test(word));
  return [...new Set(folders)].flatMap((folder) => names.map((name) => join(folder, name)));
}

/** Scans a build's files and their imports, its command's arguments, and `source`, which is a function's text. */
export function findLiterals(code: Code, dir: string, source?: string): Literals {
  const words = new Set<string>();
  const found: ScanResults = {
    ranks: new Map(),
    words,
    writtenKeys: new Set(),
    patterns: [],
    chains: [],
    comparisons: [],
  };
  const innerCode = code.kind === 'delivered' ? code.code : code;
  if ('argv' in innerCode) for (const word of innerCode.argv.slice(1)) scan(word, '', found);
  if (source !== undefined) scan(source, 'function.js', found);
  const scanned = new Set<string>();
  const hash = createHash('sha256');
  const scanAll = (names: readonly string[]): void => {
    for (const [file, bytes] of readCodeFiles(dir, names, listPythonPath(code))) {
      if (!scanned.has(file) && bytes.length <= MAX_FILE_BYTES && !bytes.includes(0))
        scan(bytes.toString(), file, found);
      scanned.add(file);
      hash.update(bytes);
    }
  };
  scanAll(listPossiblePaths(code));
  scanAll(listNamedJsonFiles(words, [dir, ...[...scanned].map((file) => dirname(file))]));
  const configuredValues =
    code.kind === 'delivered'
      ? [...Object.values(code.env), code.via?.kind === 'request' && code.via.sign?.secret]
      : [];
  // These values go into payloads, which reports may show, so anything that may be a credential is left out.
  const isSafe = (value: string | number): boolean =>
    typeof value === 'number' || !(configuredValues.includes(value) || CREDENTIAL.test(value));
  const { ranks, chains, comparisons, ...rest } = found;
  const ranked = [...ranks].sort(([, a], [, b]) => a - b).flatMap(([value]) => (isSafe(value) ? [value] : []));
  return {
    texts: ranked.filter((value) => typeof value === 'string').slice(0, MAX_TEXTS),
    numbers: ranked.filter((value) => typeof value === 'number').slice(0, MAX_NUMBERS),
    ...rest,
    chains: chains.filter(({ length }) => length > 1),
    comparisons: comparisons.filter(([, value]) => isSafe(value)),
    digest: scanned.size > 0 ? hash.digest('hex') : undefined,
  };
}
