import type { Schema } from '../schema/schema.js';
import { type Comparison, type PossibleBreak, possibleBreakAt, reachingGoal, repeats } from './comparison.js';
import type { Suspect } from './differences.js';
import { type Pairs, PROOF, type Proof, type SchemaPair } from './pairs.js';
import { isRecursive } from './recursion.js';

/** The solver's steps for one search. What is left after that is reported as undecided. */
const MOST_STEPS = 500_000;
/** How many paths to one pair of definitions are followed: fewer where recursion, or sheer size, offers no end of them. */
const MOST_PATHS = 50;
const FEW_PATHS = 3;
const MANY_COMPARISONS = 5000;
/** After this much work on a document, a part no longer repeats what earlier parts showed below its first levels. */
const MUCH_WORK = 20_000;
const FIRST_LEVELS = 3;

/** The search for the places where one schema may refuse the payloads of another. */
export class Search {
  /** It ran out of steps. */
  isCutShort = false;
  private readonly pairs: Pairs;
  private readonly root: SchemaPair | undefined;
  private readonly lastStep: number;
  /** The most that a witness of this search has shown. */
  private best: Proof = PROOF.none;

  constructor(pairs: Pairs, writer: Schema, reader: Schema) {
    this.pairs = pairs;
    this.root = pairs.pairOf([writer], reader);
    this.lastStep = pairs.solver.steps + MOST_STEPS;
  }

  proved(suspect: Suspect, undeclared: boolean): void {
    const proof = undeclared ? PROOF.undeclared : PROOF.outright;
    if (proof > this.best) this.best = proof;
    if (proof > (this.pairs.proofs.get(suspect) ?? PROOF.none)) this.pairs.proofs.set(suspect, proof);
  }

  /**
   * Where every definition leads to every other, every part has every break, and to list them all in each would take
   * the square of the document. So a late part lists what is near or new, and enough of the rest to get its verdict.
   */
  *possibleBreaks(): Generator<PossibleBreak> {
    if (this.pairs.work < MUCH_WORK) return yield* this.walk(() => true);
    const distances = this.pairs.distances();
    const leadsTo = (proof: Proof, pair: SchemaPair): boolean =>
      !distances.has(pair) || proof in (distances.get(pair) ?? {});
    const isNews = ({ suspect }: PossibleBreak): boolean => (this.pairs.proofs.get(suspect) ?? Infinity) > this.best;

    const isWorthwhile = ({ location, pair }: Comparison): boolean =>
      leadsTo(PROOF.none, pair) ||
      Object.values(distances.get(pair) ?? {}).some((levels) => location.length + levels <= FIRST_LEVELS);
    for (const possible of this.walk(isWorthwhile)) {
      if (possible.location.length <= FIRST_LEVELS || isNews(possible)) yield possible;
    }
    for (const proof of [PROOF.outright, PROOF.undeclared]) {
      const levels = (pair: SchemaPair): number => distances.get(pair)?.[proof] ?? Infinity;
      const isOnTheWay = ({ pair }: Comparison): boolean => leadsTo(proof, pair);
      const isNearer = ({ pair, above }: Comparison): boolean =>
        !above || !distances.has(pair) || levels(pair) < levels(above.site.pair);
      // What surrounds the shortest way may hide the break, and then the other ways are tried.
      for (const follows of [isNearer, isOnTheWay]) {
        for (const possible of this.best < proof ? this.walk(follows) : []) {
          if (isNews(possible)) yield possible;
          if (this.best >= proof) break;
        }
      }
    }
  }

  /** Walks both schemas together, outermost places first. */
  private *walk(follows: (site: Comparison) => boolean): Generator<PossibleBreak> {
    const { pairs, root, lastStep } = this;
    const queue: Comparison[] = root ? [{ location: [], looping: false, pair: root }] : [];
    const visits = new Map<SchemaPair, number>();
    for (const [index, site] of queue.entries()) {
      const { pair, location } = site;
      // A key that one side knows nothing of is a break of its container's, so each counts.
      if (pair.reader !== false && pair.writer.length > 0) {
        const paths = visits.get(pair) ?? 0;
        site.looping ||= isRecursive(pair.reader);
        const most = site.looping || index > MANY_COMPARISONS ? FEW_PATHS : MOST_PATHS;
        if (paths >= most || (site.looping && repeats(site))) continue;
        // A path that no payload can take must not use up one of the few.
        const reaching = reachingGoal(site);
        if (reaching && !pairs.mayHold(reaching)) continue;
        visits.set(pair, paths + 1);
      }
      const { suspects, children } = pairs.differencesOf(pair, lastStep);
      pairs.work += 1 + suspects.length;
      for (const suspect of suspects) if (pairs.solver.steps <= lastStep) yield possibleBreakAt(site, suspect);
      this.isCutShort = pairs.solver.steps > lastStep;
      if (this.isCutShort) return;
      for (const { nodes, node, key, pair } of children) {
        const child = { above: { site, nodes, node }, looping: site.looping, location: [...location, key], pair };
        if (follows(child)) queue.push(child);
      }
    }
  }
}
