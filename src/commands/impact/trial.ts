// What all the tests of one build against one other version share: the samples, the changes between them, and the
// failures so far.

import { getOrCreate } from '../../base/collections.js';
import { contains, isWildcard, overlaps, type Path } from '../../base/json/path.js';
import type { Json } from '../../base/json/value.js';
import { checkValidPayloads } from '../../engine/checks/check.js';
import type { RecordPlace } from '../../engine/evidence/finding.js';
import { findDualPhase, type RoutedCell } from '../../engine/judge/cells.js';
import { classifyEdits, type PathChange } from '../../infer/changes.js';
import { listChanges } from '../../infer/list-changes.js';
import { listEdits, type PayloadPair, undoEdits } from '../../infer/pair-edits.js';
import { isContainer, Profile } from '../../infer/profile.js';
import { hasValidForm } from '../../project/fields/dual.js';
import { findEmbeddingChanges } from '../../project/fields/embedded.js';
import {
  type Field,
  getPlace,
  getVersionSchema,
  indexOfVersion,
  listPlacePaths,
  listVersionPaths,
} from '../../project/fields/field.js';
import { findHomeBuild, type Project } from '../../project/project.js';
import type { Literals } from '../../runners/literals.js';
import type { Judged, Result } from '../../runners/result.js';
import type { Runners } from '../../runners/runners.js';
import type { FollowProbe } from './follows.js';
import { findSmallestSet } from './halving.js';
import type { Observation, Prober } from './prober.js';
import type { ReadSearch, Situation } from './reads.js';

/** A payload of one version, with its embedded JSON opened. */
export interface SamplePayload {
  payload: Json;
  context: Json;
  /** A scenario's name, for example. The samples of two versions that have the same label are a pair. */
  pairLabel?: string | undefined;
  /** Where it is, if it comes from recorded traffic. */
  location?: RecordPlace | undefined;
}

/** The samples of each version, by its name. */
export type SamplesByVersion = Record<string, SamplePayload[]>;

export interface SamplePair extends PayloadPair {
  context: Json;
}

/**
 * The samples of two versions, their pairs, and the changes between them. "Old" is `from`, the version that the build
 * is written for. "New" is `to`, even if that is the earlier version.
 */
export class Upgrade {
  readonly root: Profile;
  readonly oldSamples: SamplePayload[];
  readonly newSamples: SamplePayload[];
  readonly pairs: SamplePair[] = [];
  readonly changes: PathChange[] = [];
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
    const newByLabel = new Map(this.newSamples.map(({ pairLabel, payload }) => [pairLabel, payload]));
    for (const { pairLabel, payload, context } of this.oldSamples) {
      const next = pairLabel === undefined ? undefined : newByLabel.get(pairLabel);
      if (next !== undefined) this.pairs.push({ old: payload, next, context });
    }
    this.root = Profile.create(
      { payloads: this.oldSamples.map(({ payload }) => payload), schema: getVersionSchema(project, from) },
      { payloads: this.newSamples.map(({ payload }) => payload), schema: getVersionSchema(project, to) },
      { sourceWords, declaredPaths: [...listVersionPaths(project, from), ...listVersionPaths(project, to)] },
    );
    const found = listChanges(this.root, listEdits(this.root, pairsAreSure ? this.pairs : []));
    for (const change of [...this.listEmbeddingChanges(project), ...found]) this.add(change);
  }

  get hasRecordedSamples(): boolean {
    return [...this.oldSamples, ...this.newSamples].some(({ location }) => location !== undefined);
  }

  get hasSurePairs(): boolean {
    return this.pairsAreSure && this.pairs.length > 0;
  }

  /** The listed change at the path of `shown`, a change that a call revealed. If there is none, `shown` is added. */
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
    getOrCreate(this.changesByNode, change.node, () => []).push(change);
    return change;
  }

  /** Opened payloads cannot show that one version keeps a value in a string of JSON, and the other does not. */
  private listEmbeddingChanges(project: Project): PathChange[] {
    return findEmbeddingChanges(project, this.from, this.to).flatMap(({ path, before, after }): PathChange[] => {
      const node = this.root.findNode(path);
      const isInBoth = node.old.values.some(isContainer) && node.next.values.some(isContainer);
      return isInBoth ? [{ node, kind: 'retyped', detail: `${before} to ${after}`, isInPair: this.hasSurePairs }] : [];
    });
  }
}

/** Two calls that show a change being misread. */
export interface Misreading {
  before: Observation;
  after: Observation;
  /** The right result, if it comes from the other version's own build and not from `before`. */
  expected?: Result | undefined;
  /** The part of the reading to report, if the two also differ for other reasons. */
  part?: Path | undefined;
  /** The new payload holds something that the old version cannot, such as a new member of an enum. */
  isNewSituation?: boolean;
  /** Nothing says how that situation should read, so all that is known is that the build has no code for it. */
  hasNoExpectedReading?: boolean;
  /** The payloads hold only values of one real pair. Any other payload may have been given values of recorded traffic. */
  isFromRealPair?: boolean;
}

/** A build under examination: the objects that call it, and what is known so far of the paths that it reads. */
export interface ProbedBuild {
  runners: Runners;
  upgrade: Upgrade;
  literals: Literals;
  prober: Prober;
  search: ReadSearch;
  follows: FollowProbe;
  /** The old samples that searches start from. There are none if the build refuses them all. */
  samples: Situation[];
  firstRefusal: Observation | undefined;
}

/** Tells whether the build treats a payload as it should. */
type Acceptance = (observation: Observation) => Promise<boolean>;

/** The kinds of change, with the likeliest cause of a failure first. */
const KINDS_BY_LIKELIHOOD: readonly PathChange['kind'][] = [
  'removed',
  'retyped',
  'scaled',
  'values',
  'differs',
  'optional',
  'added',
];
const MAX_OWN_WITNESSES = 10;
/** Each cause holds a payload and two readings. Those beyond this many are named as one change of the whole payload. */
const MAX_CAUSES = 50;

/** The tests of one cell. It sends new payloads to the build, finds the causes of failures, and keeps the failures. */
export class Trial {
  readonly misreadings = new Map<PathChange, Misreading>();
  /** The paths whose change was found to be a cause, also where it does not count as a failure. */
  private readonly knownCauses = new Set<Profile>();

  constructor(
    readonly probed: ProbedBuild,
    readonly cell: RoutedCell,
  ) {}

  get root(): Profile {
    return this.probed.upgrade.root;
  }

  /** Sends a payload of the other version by the cell's route. In a dual phase, the producer adds the legacy keys. */
  readNew(payload: Json, context: Json): Promise<Observation> {
    return this.probed.prober.read(findDualPhase(this.cell)?.addLegacyKeys(payload) ?? payload, context, this.cell);
  }

  /** The declared field that covers a change in every item of its lists, and so leaves it to `run` and `fuzz`. */
  findDeclaredField({ node, kind }: PathChange): Field | undefined {
    const { project, build, version } = this.cell;
    const covers = (declared: Path): boolean =>
      contains(declared, node.path) && declared.every((step, i) => isWildcard(step) || step === node.path[i]);
    return project.fields.find((field) =>
      kind === 'added'
        ? listPlacePaths(getPlace(field, version)).some((declared) => overlaps(declared, node.path))
        : listPlacePaths(getPlace(field, build.reads)).some(covers),
    );
  }

  /** Whether a path, or one around it, has a change that no declared field covers. */
  hasUndeclaredChange(node: Profile): boolean {
    const change = this.probed.upgrade.findChangeAround(node);
    return change !== undefined && !this.findDeclaredField(change);
  }

  /** Compares this build with the one written for the payload's version. Undefined if there is none. */
  async judgeAgainstHomeBuild({ payload, context }: Observation): Promise<Judged | undefined> {
    const { project, consumer, version } = this.cell;
    if (!findHomeBuild(consumer, version) || !hasValidForm(project, version, payload)) return undefined;
    return (await checkValidPayloads(this.probed.runners, [this.cell], [{ payload, context }]))[0]?.[0];
  }

  get isOtherVersionOlder(): boolean {
    const { project, build, version } = this.cell;
    return indexOfVersion(project, version) < indexOfVersion(project, build.reads);
  }

  /** Records a failure, once both of its calls have been repeated. */
  async fail(change: PathChange, misreading: Misreading): Promise<void> {
    this.knownCauses.add(change.node);
    if (this.misreadings.has(change)) return;
    // An older payload cannot say what was added later. It is read rightly if it is read as its own build reads it.
    if (this.isOtherVersionOlder && (await this.judgeAgainstHomeBuild(misreading.after))?.verdict.ok) return;
    if (this.misreadings.size === 0) {
      await this.probed.prober.confirm(misreading.before);
      await this.probed.prober.confirm(misreading.after);
    }
    this.misreadings.set(change, misreading);
  }

  /**
   * Names the changes that keep `after` from being acceptable, by delta debugging: it finds a smallest set of edits
   * without which the new payload is read as it should be, by default as the old one is. Each cause comes with a call
   * that has no other cause in it.
   */
  async findCauses(
    before: Observation,
    after: Observation,
    isAcceptable: Acceptance = (other) => this.probed.prober.areSame(before, other),
  ): Promise<Map<PathChange, Observation>> {
    const { prober, upgrade } = this.probed;
    const { root } = this;
    // What reached the build is what counts, so a key that an adapter forgot is found like one that a producer dropped.
    const { delivered } = after.run;
    const pair: PayloadPair = { old: before.payload, next: delivered ?? before.payload };
    const edits = listEdits(root, [pair]);
    const changes = new Map([...edits].map(([node, found]) => [node, classifyEdits(node, found)]));
    const readWithout = (undone: readonly Profile[]): Promise<Observation> =>
      prober.read(undoEdits(root, pair, undone), before.context);
    const suffices = async (undone: readonly Profile[]): Promise<boolean> => isAcceptable(await readWithout(undone));

    const rank = (node: Profile): number => KINDS_BY_LIKELIHOOD.indexOf(changes.get(node)?.kind ?? 'added');
    const suspects = [...edits.keys()].sort((a, b) => rank(a) - rank(b));
    const known = suspects.filter((node) => this.knownCauses.has(node));
    const isSpent = prober.startAllowance(prober.isSlow ? 0.4 : 0.8);
    const candidates = known.length > 0 && (await suffices(known)) ? known : suspects;
    const causes = await findSmallestSet(candidates, suffices, isSpent);

    const witnesses = new Map<PathChange, Observation>();
    for (const node of causes.slice(0, MAX_CAUSES)) {
      const needsOwnWitness = causes.length > 1 && witnesses.size < MAX_OWN_WITNESSES && !this.knownCauses.has(node);
      const alone = needsOwnWitness ? await readWithout(causes.filter((other) => other !== node)) : after;
      const witness = needsOwnWitness && (await isAcceptable(alone)) ? after : alone;
      witnesses.set(upgrade.findChange(changes.get(node) as PathChange), witness);
    }
    // No edit explains it if an adapter stopped the payload, or if only the order of keys or a number's text differs.
    if (causes.length === 0 || causes.length > MAX_CAUSES)
      witnesses.set(upgrade.findChange({ node: root, kind: 'differs' }), after);
    for (const node of causes) this.knownCauses.add(node);
    return witnesses;
  }

  /** The situations to test a change in: first those in which its paths were seen to matter. */
  listSituationsToTest(node: Profile): Situation[] {
    const { search } = this.probed;
    const noted = search.findReadsInside(node).map((read) => search.reads.get(read) as Situation);
    return noted.length > 0 ? [...new Set([...noted, ...search.situations])] : [];
  }
}
