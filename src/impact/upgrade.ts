// The step from the version that a build was written for to one other version: the samples of both, and what changed.

import { findEmbeddingChanges } from '../fields/embedded.js';
import { getVersionSchema, listVersionPaths } from '../fields/field.js';
import { listChanges, type PathChange } from '../infer/changes.js';
import { findNode } from '../infer/fields.js';
import { listEdits, type PayloadPair } from '../infer/pair-edits.js';
import { isContainer, Profile } from '../infer/profile.js';
import type { Json } from '../json/value.js';
import type { Project } from '../project/project.js';

/** A payload of one version, with its embedded JSON opened. */
export interface SamplePayload {
  payload: Json;
  context: Json;
  /** The samples of two versions that have the same `situation` are a pair. */
  situation?: string | undefined;
  isRecorded?: boolean;
}

/** The samples of each version, by its name. */
export type SamplesByVersion = Record<string, SamplePayload[]>;

export interface SamplePair extends PayloadPair {
  context: Json;
}

export class Upgrade {
  readonly root: Profile;
  readonly oldSamples: SamplePayload[];
  readonly newSamples: SamplePayload[];
  readonly pairs: SamplePair[] = [];
  readonly changes: PathChange[];
  private readonly changesByNode = new Map<Profile, PathChange[]>();

  /** `pairsAreSure` is false if the halves of the pairs look like different records. They then show no changes. */
  constructor(
    project: Project,
    readonly from: string,
    readonly to: string,
    samples: SamplesByVersion,
    sourceWords: ReadonlySet<string>,
    readonly pairsAreSure: boolean,
  ) {
    this.oldSamples = samples[from] ?? [];
    this.newSamples = samples[to] ?? [];
    const newBySituation = new Map(this.newSamples.map(({ situation, payload }) => [situation, payload]));
    for (const { situation, payload, context } of this.oldSamples) {
      const next = situation === undefined ? undefined : newBySituation.get(situation);
      if (next !== undefined) this.pairs.push({ old: payload, next, context });
    }
    this.root = Profile.create(
      { payloads: this.oldSamples.map(({ payload }) => payload), schema: getVersionSchema(project, from) },
      { payloads: this.newSamples.map(({ payload }) => payload), schema: getVersionSchema(project, to) },
      { sourceWords, declaredPaths: [...listVersionPaths(project, from), ...listVersionPaths(project, to)] },
    );
    this.changes = [];
    const found = listChanges(this.root, listEdits(this.root, pairsAreSure ? this.pairs : []));
    for (const change of [...this.listEmbeddingChanges(project), ...found]) this.add(change);
  }

  get hasRecordedSamples(): boolean {
    return [...this.oldSamples, ...this.newSamples].some(({ isRecorded }) => isRecorded);
  }

  get hasSurePairs(): boolean {
    return this.pairsAreSure && this.pairs.length > 0;
  }

  /** The listed change at the same path as one that a run has shown. If there is none, this one is added to the list. */
  findChange(shown: PathChange): PathChange {
    const listed = this.changesByNode.get(shown.node) ?? [];
    return (
      listed.find(({ kind }) => kind === shown.kind) ?? listed[0] ?? this.add({ ...shown, isInPair: this.hasSurePairs })
    );
  }

  /** The change at a path, or at the nearest path around it that has one. */
  findChangeAround(node: Profile): PathChange | undefined {
    return this.changesByNode.get(node)?.[0] ?? (node.parent && this.findChangeAround(node.parent));
  }

  private add(change: PathChange): PathChange {
    this.changes.push(change);
    this.changesByNode.set(change.node, [...(this.changesByNode.get(change.node) ?? []), change]);
    return change;
  }

  /** Opened payloads cannot show that one version keeps a value in a string of JSON, and the other does not. */
  private listEmbeddingChanges(project: Project): PathChange[] {
    return findEmbeddingChanges(project, this.from, this.to).flatMap(({ path, before, after }): PathChange[] => {
      const node = findNode(this.root, path);
      const isInBoth = node.old.values.some(isContainer) && node.next.values.some(isContainer);
      return isInBoth ? [{ node, kind: 'retyped', detail: `${before} to ${after}`, isInPair: this.hasSurePairs }] : [];
    });
  }
}
