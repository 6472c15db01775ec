// Matches a caller's label, such as a user agent, to the build that it names.

import picomatch from 'picomatch';
import { FourcellError } from '../problems/error.js';
import { formatList, shorten } from '../problems/words.js';
import type { Build } from '../project/project.js';

/** In place of a build's index: the label is left out of the traffic. */
export const IGNORED = -1;

const MAX_CACHED_LABELS = 5000;

/** Labels are not paths: `*` crosses a slash, and the parentheses of a user agent are only text. */
function makeGlobMatcher(globs: readonly string[]): (label: string) => boolean {
  const hideSlashes = (text: string): string => text.replaceAll('/', '\ue000');
  const options = { dot: true, nonegate: true, noextglob: true, windows: false };
  const patterns = globs.map((glob) => picomatch.makeRe(hideSlashes(glob).replace(/[()+|^$"]/g, '\\$&'), options));
  return (label) => globs.includes(label) || patterns.some((pattern) => pattern.test(hideSlashes(label)));
}

/**
 * Makes a function from a label to its build's index, to `builds.length` if it names none, or to `IGNORED`. A build's
 * label is never ignored, so that a broad `ignoreLabels` cannot hide the caller that the gate is looking for.
 */
export function makeLabelMatcher(builds: readonly Build[], ignoreLabels: readonly string[]): (label: string) => number {
  const matchers = builds.map(({ labels }) => makeGlobMatcher(labels));
  const isIgnored = makeGlobMatcher(ignoreLabels);
  const cache = new Map<string, number>();
  return (label) => {
    let index = cache.get(label);
    if (index !== undefined) return index;
    const matching = builds.filter(({ id }, i) => id === label || matchers[i]?.(label));
    if (matching.length > 1) {
      const message = `the label ${shorten(label, 100)} matches ${formatList(matching.map(({ id }) => id))}`;
      throw new FourcellError('invalid-matrix', message, 'Narrow their labels, so that each label names one build.');
    }
    if (matching[0]) index = builds.indexOf(matching[0]);
    else index = isIgnored(label) ? IGNORED : builds.length;
    if (cache.size < MAX_CACHED_LABELS && label.length < 500) cache.set(label, index);
    return index;
  };
}
