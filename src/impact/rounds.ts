// A round changes many paths of a payload at once. If the result stays the same, one call has cleared all of them.

import { fitConstant, listProbeValues } from '../infer/candidates.js';
import {
  isContainer,
  isRecordOrMap,
  type PathEdit,
  type PathEdits,
  type Profile,
  type ProfileSide,
} from '../infer/profile.js';
import type { Step } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isNumeric, jsonType } from '../json/value.js';
import type { Literals } from '../runners/literals.js';
import type { Prober } from './prober.js';

/** The paths of one payload. */
export interface PayloadPaths {
  /** Those with nothing inside them, each with its first value. A key that the payload could have, and lacks, has none. */
  leaves: Map<Profile, Json | undefined>;
  /** The lists and objects that hold something. */
  containers: Profile[];
}

export function listPaths(root: Profile, payload: Json, side: ProfileSide): PayloadPaths {
  const paths: PayloadPaths = { leaves: new Map(), containers: [] };
  const visit = (node: Profile, values: Json[]): void => {
    const hasContents = values.some((value) => isContainer(value) && Object.keys(value).length > 0);
    const scalar = values.find((value) => value !== null && !isContainer(value));
    if (scalar !== undefined || !hasContents) paths.leaves.set(node, scalar ?? values[0]);
    if (!hasContents && !(node === root && isRecordOrMap(payload))) return;
    if (node !== root) paths.containers.push(node);
    for (const child of node.children) {
      const inside = node.collect(values, child.path.at(-1) as Step);
      const couldBeThere = child.key !== undefined && (child[side].values.length > 0 || child[side].isInSchema);
      if (inside.length > 0 || (couldBeThere && values.some(isRecordOrMap))) visit(child, inside);
    }
  };
  visit(root, [payload]);
  return paths;
}

const LARGEST_SAFE_PROBE = 10_000;

export const REMOVE: PathEdit = () => undefined;

/** An edit that writes `value` wherever the path holds the same type as `held`. The other items of a mixed list stay. */
export function replaceWith(value: Json, held: Json | undefined): PathEdit {
  const typeOrAbsent = (one: Json | undefined): string => (one === undefined ? 'absent' : jsonType(one));
  return (present) => (typeOrAbsent(present) === typeOrAbsent(held) ? value : present);
}

export interface Round {
  edits: PathEdits;
  /** It takes values out. Most code throws at some gap, so a refusal here does not show that the code checks a value. */
  removes?: boolean;
}

/** How many rounds of each sort to make. */
export interface RoundCounts {
  values: number;
  constants: number;
}

/** The rounds for some leaves, the most telling first: other values, then no values, then the constants of the source. */
export function* listRounds(
  leaves: PayloadPaths['leaves'],
  side: ProfileSide,
  literals: Literals,
  counts: RoundCounts,
  prober: Prober,
): Generator<Round> {
  const replaceEach = (pick: (node: Profile, held: Json | undefined) => Json | undefined): Round => {
    const edits = new Map<Profile, PathEdit>();
    for (const [node, held] of leaves) {
      const value = pick(node, held);
      const mayHang = prober.hasHung && isNumeric(value) && Math.abs(Number(value)) > LARGEST_SAFE_PROBE;
      if (value !== undefined && !mayHang) edits.set(node, replaceWith(value, held));
    }
    return { edits };
  };
  const values = new Map([...leaves].map(([node, held]) => [node, listProbeValues(node, side, held, literals)]));
  for (let n = 0; n < counts.values; n++) {
    yield replaceEach((node) => values.get(node)?.[n]);
    if (n !== 1) continue;
    const present = [...leaves.keys()].filter((node) => leaves.get(node) !== undefined);
    yield { edits: new Map(present.map((node) => [node, REMOVE])), removes: true };
  }
  for (let n = 0; n < counts.constants; n++) {
    const text = literals.texts[n];
    const number = literals.numbers[n];
    if (text === undefined && number === undefined) return;
    yield replaceEach(
      (_, held) =>
        (text === undefined ? undefined : fitConstant(held, text)) ??
        (number === undefined ? undefined : fitConstant(held, number)),
    );
  }
}

/** The edits of a round for some of its paths. */
export function pickEdits(edits: PathEdits, nodes: readonly Profile[]): PathEdits {
  return new Map(nodes.map((node) => [node, edits.get(node) as PathEdit]));
}

export function splitInHalf<T>(items: readonly T[]): [T[], T[]] {
  const middle = Math.floor(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}
