// The values that `impact` tries at a path, in the order in which it tries them.

import { varyScalar } from '../checks/other-values.js';
import { distinct } from '../generate/rules/fingerprint.js';
import { withValue } from '../json/access.js';
import { equal } from '../json/equal.js';
import type { Json } from '../json/value.js';
import { isNumeric, jsonType } from '../json/value.js';
import { makeUpMember } from '../judge/members.js';
import type { Literals } from '../runners/literals.js';
import { splitIntoWords } from './hints.js';
import { isContainer, type Profile, type ProfileSide } from './profile.js';

const MOST_GUESSED_KEYS = 200;

/** What the code seems to expect under a key that every sample leaves null or empty: an object with the keys that it names. */
function guessObject(key: string, { chains }: Literals): Json {
  const anywhere = chains.flatMap((chain) => chain.slice(1)).slice(0, MOST_GUESSED_KEYS);
  const afterKey = chains.filter((chain) => chain.slice(0, -1).includes(key));
  const paths = [...anywhere.map((name) => [name]), ...afterKey.map((chain) => chain.slice(chain.indexOf(key) + 1))];
  let object: Json = {};
  for (const path of paths.sort((a, b) => a.length - b.length)) object = withValue(object, path, 7);
  return object;
}

/** Values for a path at which this payload has nothing: it is absent, null or empty. */
function listValuesForBlank(node: Profile, side: ProfileSide, held: Json | undefined, literals: Literals): Json[] {
  const examples = node.listExamples(side).filter((example) => !equal(example, held));
  if (examples.length > 0) return [...examples, ...varyScalar(examples[0] as Json)];
  const key = node.key ?? '';
  const objects = literals.words.has(key) ? [guessObject(key, literals)] : [];
  if (Array.isArray(held)) return [objects, ['other'], [{}]];
  return [...objects, ...objects.map((object) => [object]), 'other', 1, true];
}

/** A date goes far into the past and the future, in its own format. Any other text becomes one that no code knows. */
function listDistantTexts(text: string): Json[] {
  const year = /(?<![\d.])(19|20)\d\d(?!\d)/;
  if (text.length <= 40 && year.test(text)) return ['1980', '2096'].map((other) => text.replace(year, other));
  // With each word after the first changed, a URL is still a URL, but of another host.
  return [
    text.replace(/(?<=\W\w{0,30})[a-z](?![a-z])/gi, (letter) => (letter === 'q' ? 'z' : 'q')),
    makeUpMember(text),
  ];
}

/**
 * Values that show whether code reads a path, however unlikely they are in a real payload. A near one comes first, as
 * it keeps a format. Distant ones follow, to cross any threshold.
 */
export function listProbeValues(node: Profile, side: ProfileSide, held: Json | undefined, literals: Literals): Json[] {
  let values: Json[];
  if (held === undefined || held === null || isContainer(held)) values = listValuesForBlank(node, side, held, literals);
  else if (node[side].schemaMembers) values = node.listExamples(side);
  else {
    const [near = held, ...others] = varyScalar(held);
    const distant = isNumeric(held)
      ? [1000 * (Math.abs(Number(held)) + 1), 0]
      : typeof held === 'string'
        ? listDistantTexts(held)
        : [];
    const sampled = node.listExamples(side).filter((example) => jsonType(example) === jsonType(held));
    values = isNumeric(held)
      ? [near, ...distant, ...sampled, ...others.reverse()]
      : [near, ...distant, ...others.slice(0, 2), ...sampled, ...others];
  }
  return [...distinct(values)].filter((value) => !equal(value, held));
}

/** A constant of the source as this path would hold it. Undefined if the path holds another type. */
export function fitConstant(held: Json | undefined, constant: string | number): Json | undefined {
  if (Array.isArray(held)) return [constant];
  return held === undefined || held === null || jsonType(held) === jsonType(constant) ? constant : undefined;
}

/** The constants that the source compares with this key, or with a name that has all of its words. */
export function listComparedConstants(key: string | undefined, { tests }: Literals): (string | number)[] {
  const words = splitIntoWords(key ?? '');
  const isAboutKey = (name: string): boolean => {
    const nameWords = splitIntoWords(name);
    return words.length > 0 && words.every((word) => nameWords.includes(word));
  };
  return [...new Set(tests.filter(([name]) => isAboutKey(name)).map(([, constant]) => constant))];
}

/** Numbers on both sides of each threshold, and the threshold itself. */
export function listNumbersBeside(constants: readonly (string | number)[]): number[] {
  return constants.flatMap((constant) => (typeof constant === 'number' ? [constant, constant + 1, constant - 1] : []));
}
