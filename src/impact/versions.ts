import { reembedded } from '../fields/embedded.js';
import { EVERY_ITEM } from '../json/path.js';
import type { Project } from '../project/project.js';
import type { Changed } from './changed.js';
import { changesBetween } from './changes.js';
import type { PayloadPair } from './pairs.js';
import { isPair } from './pairs.js';
import type { Corpus } from './shape.js';
import { Shape } from './shape.js';

const MOST_PAIRS = 20;

/** Each version's shape, and the changes between two, worked out once for all builds. */
export class Versions {
  private readonly project: Project;
  private readonly corpora: readonly Corpus[];
  private readonly shapes = new Map<string, Shape>();
  private readonly changes = new Map<string, { changes: Changed[]; pairs: PayloadPair[] }>();

  private readonly names: ReadonlySet<string>;

  constructor(project: Project, corpora: readonly Corpus[], names: ReadonlySet<string> = new Set()) {
    [this.project, this.corpora, this.names] = [project, corpora, names];
  }

  corpus(version: string): Corpus {
    return this.corpora.find((corpus) => corpus.version === version) as Corpus;
  }

  shape(version: string): Shape {
    const shape = this.shapes.get(version) ?? Shape.of(this.project, this.corpus(version), this.names);
    this.shapes.set(version, shape);
    return shape;
  }

  between(from: string, to: string): { changes: Changed[]; pairs: PayloadPair[] } {
    const key = JSON.stringify([from, to]);
    const pairs = this.pairsOf(from, to);
    const found = this.changes.get(key) ?? {
      changes: [...this.stringChanges(from, to), ...changesBetween(this.shape(from), this.shape(to), pairs)],
      pairs,
    };
    this.changes.set(key, found);
    return found;
  }

  /** Shapes are those of opened payloads, and so cannot show a change in how JSON is kept in a string. */
  private stringChanges(from: string, to: string): Changed[] {
    return reembedded(this.project, from, to).flatMap(({ path, before, after }): Changed[] => {
      const [old, next] = [from, to].map((version) =>
        path.reduce((shape, step) => shape.child(typeof step === 'number' ? EVERY_ITEM : step), this.shape(version)),
      ) as [Shape, Shape];
      const isInBoth = [old, next].every(({ types }) => types.includes('object') || types.includes('array'));
      return isInBoth
        ? [{ kind: 'retyped', old, next, reembedded: true, detail: `${before} to ${after}`, inSchema: false }]
        : [];
    });
  }

  /** A scenario is one situation by definition. Samples that merely stand at the same place must look like one. */
  private pairsOf(from: string, to: string): PayloadPair[] {
    const others = this.corpus(to).given;
    const pairs = this.corpus(from).given.flatMap(({ payload, scenario }, i): PayloadPair[] => {
      const other = (scenario === undefined ? others[i] : others.find((sample) => sample.scenario === scenario))
        ?.payload;
      return other !== undefined && i < 10 * MOST_PAIRS && (scenario !== undefined || isPair(payload, other))
        ? [[payload, other]]
        : [];
    });
    // Among many records, a few look alike by chance.
    const isChance =
      others[0]?.scenario === undefined &&
      pairs.length * 2 < Math.min(others.length, this.corpus(from).given.length, 10 * MOST_PAIRS);
    return isChance ? [] : pairs.slice(0, MOST_PAIRS);
  }
}
