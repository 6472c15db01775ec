// Finds a build that still reads a key which an earlier version had, and its own version has dropped.

import { UNKNOWN_KEY } from '../checks/changes.js';
import { listVersionPaths } from '../fields/field.js';
import type { PathChange } from '../infer/changes.js';
import { guessMoves } from '../infer/moves.js';
import { applyEdits, type Profile } from '../infer/profile.js';
import { overlaps } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { Observation } from './prober.js';
import type { SearchStart } from './reads.js';
import { splitInHalf } from './rounds.js';
import type { Misreading, ProbedBuild } from './trial.js';

/**
 * `probed` sets the build's own version against an earlier one, so the dropped keys are its `added` changes. Each that
 * the build still reads is returned as the removal that it was.
 */
export async function findStaleReads({
  runners,
  upgrade,
  prober,
  search,
}: ProbedBuild): Promise<Map<PathChange, Misreading>> {
  const declared = listVersionPaths(runners.project, upgrade.to);
  const dropped = upgrade.changes.filter(
    ({ kind, node }) => kind === 'added' && !declared.some((path) => overlaps(path, node.path)),
  );
  const toKey = (node: Profile, example: Json | undefined) => ({ node, path: node.path, example });
  const ownKeys = upgrade.changes.filter(({ kind }) => kind === 'removed').flatMap(({ node }) => node.listSubtree());
  const moves = guessMoves(
    dropped.map(({ node, example }) => toKey(node, example)),
    ownKeys.map((node) => toKey(node, node.old.values[0])),
  );
  const movedTo = new Map([...moves].map(([from, to]) => [from.node, to.node]));
  // A build that reads the key's new place too only falls back on the old one.
  const suspects = dropped.filter(({ node }) => {
    const newPlace = movedTo.get(node);
    return !newPlace || search.findReadsInside(newPlace).length === 0;
  });

  const stale = new Map<PathChange, Misreading>();
  const found = new Set<PathChange>();
  const readWith = ({ observation }: SearchStart, values: [Profile, Json | undefined][]): Promise<Observation> =>
    prober.readLike(
      observation,
      applyEdits(upgrade.root, observation.payload, new Map(values.map(([node, value]) => [node, () => value]))),
    );
  const visit = async (situation: SearchStart, changes: readonly PathChange[]): Promise<void> => {
    if (changes.length === 0) return;
    const withKeys = await readWith(
      situation,
      changes.map(({ node, example }) => [node, example]),
    );
    if (withKeys.result.kind !== 'reading' || (await prober.areSame(situation.observation, withKeys))) return;
    const [change, second] = changes as [PathChange, PathChange?];
    if (second) {
      for (const half of splitInHalf(changes)) await visit(situation, half);
      return;
    }
    // Code that reacts to any key at all, as by counting them, does not read this one.
    const anyKey = (change.node.parent as Profile).child(UNKNOWN_KEY);
    if (!(await prober.areSame(situation.observation, await readWith(situation, [[anyKey, change.example]])))) return;
    found.add(change);
    const removal: PathChange = { ...change, kind: 'removed', movedTo: movedTo.get(change.node) };
    stale.set(removal, { before: withKeys, after: situation.observation, isRecorded: upgrade.hasRecordedSamples });
  };
  for (const [i, situation] of search.situations.entries()) {
    if (suspects.length === 0 || (i > 0 && prober.mustStop())) break;
    await visit(
      situation,
      suspects.filter((change) => !found.has(change)),
    );
  }
  return stale;
}
