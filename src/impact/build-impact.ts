import { EXTRA_KEY } from '../checks/changes.js';
import { runRoute } from '../checks/route.js';
import { Causes, failureOf } from '../evidence/cause.js';
import type { CellTally } from '../evidence/conclude.js';
import { evidenceOf } from '../evidence/evidence.js';
import type { NewFinding, Risk } from '../evidence/finding.js';
import type { Tally } from '../evidence/tally.js';
import { count, emptyTally } from '../evidence/tally.js';
import { isAbsent } from '../fields/absence.js';
import { isAllowed } from '../fields/allowed.js';
import { FORMS, objectsIn } from '../fields/embedded-text.js';
import { indexOfVersion, pathsIn } from '../fields/field.js';
import { distinct } from '../generate/rules/fingerprint.js';
import { descendants, matches, withEach, withValue } from '../json/access.js';
import { decimal, numberFromDecimal } from '../json/decimal.js';
import { bind, contains, formatPath, generalise, overlaps } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { isNumeric, typeOf } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { isKeptApart } from '../judge/claims.js';
import { wholeFixture } from '../judge/fixture.js';
import { judged, sameResult } from '../judge/judge.js';
import type { Result, Run } from '../judge/result.js';
import { isRefusal } from '../judge/result.js';
import type { Build } from '../project/project.js';
import { defaultContext } from '../project/project.js';
import type { Literals } from '../runners/literals.js';
import type { Runners } from '../runners/runners.js';
import type { Change, PathRead } from './answer.js';
import type { Changed } from './changed.js';
import { fieldAt, fieldCovering } from './changed.js';
import { dateLike, TELLING_DATE } from './dates.js';
import { withChange, withEvery } from './make-change.js';
import type { PayloadPair } from './pairs.js';
import type { Start } from './reader.js';
import { culprits, Reader } from './reader.js';
import type { Reads } from './reads.js';
import { asHeldAt, ReadSearch, valuesFor } from './reads.js';
import type { Corpus } from './shape.js';
import type { Versions } from './versions.js';
import type { Tried } from './witnesses.js';
import { Witnesses } from './witnesses.js';
import { changeProblem, declarationOf, staleReadProblem } from './wording.js';

/** What one cell makes of one change. */
export interface ChangeInCell extends Omit<Change, 'readBy' | 'ok'> {
  build: string;
  isRead: boolean;
  /** The waivers that select its failure, if it fails. */
  waivers?: number[] | undefined;
}

export interface ImpactOutput {
  reads: PathRead[];
  changes: ChangeInCell[];
  cells: CellTally[];
  /** The tallies of `bareCells`. */
  bare: CellTally[];
  findings: NewFinding[];
  risks: Risk[];
}

const MOST_SAMPLES_TRIED = 100;

const holdsJson = (value: Json): boolean => FORMS.some((as) => objectsIn(as, value).length > 0);

/** A few samples that the build reads, which between them hold every place that any does. */
async function startsFor(
  reader: Reader,
  { given, traced }: Corpus,
  context: Json,
): Promise<{ starts: Start[]; refusal?: Result | undefined; cut?: boolean }> {
  const [starts, seen]: [Start[], Set<string>] = [[], new Set()];
  let [refusal, tried]: [Result | undefined, number] = [undefined, 0];
  for (const sample of [...given, ...traced.map((payload) => ({ payload, context }))]) {
    const places = [
      stringify(sample.context),
      ...[...descendants(sample.payload)].map(([at, value]) => `${formatPath(generalise(at))} ${typeOf(value)}`),
    ];
    if (places.every((place) => seen.has(place))) continue;
    if (starts.length >= (reader.costly ? 12 : 60) || ++tried > MOST_SAMPLES_TRIED)
      return { starts, refusal, cut: true };
    const start = await reader.read(sample.payload, sample.context);
    if (start.result.kind === 'reading') starts.push(start);
    else refusal ??= start.result;
    for (const place of start.result.kind === 'reading' ? places : []) seen.add(place);
  }
  return { starts, refusal };
}

/** Everything about one build: what it reads, and what it makes of each version's changes. */
export class BuildImpact {
  private reads: Reads = new Map();
  private starts: Start[] = [];
  private literals!: Literals;
  private readonly runners: Runners;
  private readonly reader: Reader;
  private readonly versions: Versions;
  private readonly output: ImpactOutput;

  constructor(runners: Runners, build: Build, versions: Versions, output: ImpactOutput) {
    [this.runners, this.reader, this.versions, this.output] = [runners, new Reader(runners, build), versions, output];
  }

  async findReads(home: RoutedCell): Promise<void> {
    const { runners, reader, versions, output } = this;
    const { project, build, line } = home;
    const found = await startsFor(reader, versions.corpus(build.reads), defaultContext(project));
    const fail = (code: string, message: string, hint: string): void =>
      void output.findings.push({
        code,
        message,
        hint,
        cells: [{ build: build.id, version: build.reads }],
        count: 0,
        line,
      });
    [this.starts, this.literals] = [found.starts, await runners.literals(build.id)];
    if (this.starts.length === 0) {
      const said = found.refusal && 'message' in found.refusal ? `: "${found.refusal.message}"` : '';
      return fail(
        'refuses-samples',
        `${build.id} read none of the ${build.reads} samples, so nothing was tested${said}`,
        'Give it a sample that it accepts, and the context that it needs.',
      );
    }

    const search = new ReadSearch(reader, versions.shape(build.reads), this.literals);
    for (const [n, start] of this.starts.entries()) await search.from(start, n < 2);
    await search.explore();
    this.reads = search.reads;
    const paths = [...this.reads.keys()].map(({ path }) => path);
    const outer = new Set(paths.flatMap((path) => path.map((_, length) => formatPath(path.slice(0, length)))));
    for (const path of paths.filter((inner) => !outer.has(formatPath(inner)))) {
      output.reads.push({
        build: build.id,
        path: formatPath(path),
        field: fieldAt(project, build.reads, path)?.name ?? null,
      });
    }
    if (paths.length === 0)
      fail(
        'reads-nothing',
        `${build.id} gives the same result whatever the payload holds, so nothing was tested`,
        'Make it return or print what it understood. If it acts instead, record its effects.',
      );
    if (reader.isSpent || found.cut)
      output.risks.push({
        code: 'search-cut-short',
        message: `${build.id} has so much to read that the search stopped early, and may have missed a path that it reads only for some values`,
      });
  }

  /** Payloads in which a changed place matters: where it was seen to, and then with other values there. */
  private async *startsAt({ kind, old }: Changed): AsyncGenerator<Start> {
    const { reader, runners, literals } = this;
    const read = [...this.reads].filter(([{ path }]) => contains(old.path, path));
    const seen = kind === 'added' ? this.starts : [...new Set(read.flatMap(([, starts]) => starts))];
    const isValid = ({ payload, result }: Start): boolean =>
      result.kind === 'reading' && isAllowed(runners.project, reader.build.reads, payload);
    const usable = seen.filter((start) => isValid(start) || this.starts.includes(start));
    yield* usable.slice(0, reader.costly ? 6 : 30);
    const first = usable[0] ?? this.starts[0];
    if (kind === 'added' || !first) return;
    const held = matches(first.payload, old.path)[0]?.value;
    const constants = [...literals.texts, ...literals.numbers].map((literal) => asHeldAt(old, held, literal));
    const unit = old.nodes.find((node) => node.multipleOf)?.multipleOf ?? 1;
    const step = isNumeric(held)
      ? [-1, 1].map((sign) => numberFromDecimal(decimal(unit).times(sign).plus(decimal(held))))
      : [dateLike(old.values, TELLING_DATE) ?? []].flat();
    for (const value of [
      ...distinct([...step, ...valuesFor(old, held, literals), ...constants.filter((value) => value !== undefined)]),
    ].slice(0, reader.costly ? 6 : 60)) {
      const payload = withEvery(first.payload, old.path, value);
      const start = isAllowed(runners.project, reader.build.reads, payload)
        ? await reader.read(payload, first.context)
        : undefined;
      // With no schema to vouch for a value, only one that the build reacts to is worth a witness.
      if (start?.result.kind === 'reading' && (old.nodes.length > 0 || !sameResult(start.result, first.result)))
        yield start;
    }
  }

  /** The changes that make a difference to the build. For new keys, that takes putting them in. */
  private async readAmong(changes: readonly Changed[], pairs: readonly PayloadPair[]): Promise<Set<Changed>> {
    const { reader } = this;
    const paths = [...this.reads.keys()].map(({ path }) => path);
    const read = new Set(
      changes.filter(({ kind, old }) => kind !== 'added' && paths.some((path) => contains(old.path, path))),
    );
    for (const { payload, context, result } of this.starts.slice(0, 3)) {
      const matters = async (some: readonly Changed[]): Promise<boolean> => {
        const changed = some.reduce((sum, change) => withChange(sum, payload, change, pairs) ?? sum, payload);
        return !sameResult(result, (await reader.read(changed, context)).result);
      };
      const added = changes.filter((change) => change.kind === 'added' && !read.has(change));
      for (const change of (await culprits(added, matters, () => false)).flat()) read.add(change);
    }
    return read;
  }

  /** A field at one position, or under one key of a map, leaves the others undeclared. Whether the build reads those. */
  private async readsUndeclared({ kind, old }: Changed): Promise<boolean> {
    const declared = pathsIn(this.runners.project, this.reader.build.reads).filter((path) => contains(path, old.path));
    if (kind === 'added' || declared.some((path) => path.every((step, i) => step === old.path[i]))) return false;
    for (const { payload, context, result } of this.starts) {
      const blanked = declared.reduce((sum, path) => withEach(sum, path, () => null), payload);
      const rest = matches(blanked, old.path).filter(({ value }) => !isAbsent(value));
      for (const value of rest[0] ? [null, ...valuesFor(old, rest[0].value).slice(0, 3)] : []) {
        const changed = rest.reduce((sum, { keys }) => withValue(sum, bind(old.path, keys), value), payload);
        if (!sameResult(result, (await this.reader.read(changed, context)).result)) return true;
      }
    }
    return false;
  }

  /** Says so if the build refuses every sample of a version though it copes with each change, as it may rightly do. */
  async noteRefusals(cell: RoutedCell): Promise<void> {
    const samples = this.versions.corpus(cell.version).given.slice(0, 5);
    if (
      samples.length === 0 ||
      this.starts.length === 0 ||
      cell.claim !== 'direct' ||
      cell.version === cell.build.reads
    )
      return;
    const results = (await runRoute(this.runners, cell, samples)).map(({ result }) => result);
    const isExplained = this.output.changes.some(({ build, witness }) => build === cell.build.id && witness);
    if (isExplained || !results.every(isRefusal)) return;
    const message = `${cell.build.id} refuses every ${cell.version} sample, for a value and not for a change: "${results[0]?.message}"`;
    this.output.risks.push({ code: 'refuses-new-samples', message });
  }

  /** A build must not need a key that its own version has dropped. */
  private async staleRead(change: Changed): Promise<Tried | undefined> {
    const { old, next, moved } = change;
    if (moved && [...this.reads.keys()].some(({ path }) => overlaps(path, next.path))) return undefined;
    const starts = [...new Set([...this.starts, ...[...this.reads.values()].flat()])]
      .filter(({ result }) => result.kind === 'reading')
      .slice(0, this.reader.costly ? 4 : 30);
    for (const [{ payload, context, result }, value] of starts.flatMap((start, i) =>
      old.examples.slice(0, i === 0 ? 2 : 1).map((example) => [start, example] as const),
    )) {
      const meant = await this.reader.read(withEvery(payload, old.path, value), context);
      const found = judged(
        { kind: 'preserve', expected: result, mayRefuse: true, addedKeys: [old.key as string] },
        runOf(meant),
      );
      if (found.verdict.ok) continue;
      const other = await this.reader.read(withEvery(payload, [...old.path.slice(0, -1), EXTRA_KEY], value), context);
      if (!judged({ kind: 'preserve', expected: result, addedKeys: [EXTRA_KEY] }, runOf(other)).verdict.ok) continue;
      const sent = withChange(meant.payload, meant.payload, change, []) ?? payload;
      return {
        payload: sent,
        found: judged({ kind: 'preserve', expected: meant.result }, runOf(await this.reader.read(sent, context))),
      };
    }
    return undefined;
  }

  async check(cell: RoutedCell): Promise<void> {
    const { project, build, version, claim, line } = cell;
    const [tally, causes] = [emptyTally(), new Causes()];
    const earlier = project.versions.slice(0, indexOfVersion(project, version)).map(({ name }) => name);
    for (const from of version === build.reads ? earlier.reverse() : [build.reads])
      await this.checkChanges(cell, from, tally, causes);
    const counted = { ...tally, causes: causes.all(), build: build.id, version, line, mustPreserve: false };
    this.output[cell.isBare ? 'bare' : 'cells'].push({ ...counted, claim: claim === 'undeclared' ? 'direct' : claim });
  }

  private async checkChanges(cell: RoutedCell, from: string, tally: Tally, causes: Causes): Promise<void> {
    const { runners, reader, versions, output } = this;
    const { project, build, version } = cell;
    const isHome = version === build.reads;
    const { changes, pairs } = versions.between(from, version);
    const read = isHome ? undefined : await this.readAmong(changes, pairs);
    const witnesses = new Witnesses(runners, reader, cell, changes, pairs);
    // Removed keys go first: they show which new keys stand in for them.
    for (const change of changes.toSorted((a, b) => Number(a.kind === 'added') - Number(b.kind === 'added'))) {
      const { kind, old, next, moved, detail, inSchema } = change;
      const declared = isHome ? fieldAt(project, from, old.path) : fieldCovering(cell, change);
      const field = declared && read?.has(change) && (await this.readsUndeclared(change)) ? undefined : declared;
      if (change.doubtful) {
        const message = `${build.id} reads \`${formatPath(old.path)}\`, which no ${version} sample ${change.left === undefined ? 'has' : 'fills'}; there are too few to tell whether it is gone`;
        if (read?.has(change) && !cell.isBare && !(field && change.left !== undefined))
          output.risks.push({ code: 'perhaps-removed', message });
        continue;
      }
      if (kind === 'differs' && read?.has(change) && !field && !cell.isBare && old.examples.some(holdsJson)) {
        const message = `${build.id} reads \`${formatPath(old.path)}\`, a string of JSON that differs in ${version}. Nothing inside it was examined, since it is not declared as embedded`;
        output.risks.push({ code: 'unopened-json', message });
      }
      const isJudged = isHome
        ? kind === 'removed'
        : read?.has(change) && kind !== 'differs' && !isKeptApart(cell) && !witnesses.standIns.has(change);
      const tried =
        field || !isJudged
          ? undefined
          : await (isHome ? this.staleRead(change) : witnesses.of(change, this.startsAt(change)));
      if (isHome && tried?.found.verdict.ok !== false) continue;
      const seenIn = {
        schema: inSchema,
        samples: old.given.length + next.given.length > 0,
        traces: old.traced.length + next.traced.length > 0,
      };
      const entry: ChangeInCell = {
        ...{
          from,
          to: version,
          path: formatPath(old.path),
          kind,
          movedTo: moved ? formatPath(next.path) : undefined,
          detail,
        },
        seenIn: (['schema', 'samples', 'traces'] as const).filter((source) => seenIn[source]),
        ...{ field: field?.name ?? null, build: build.id, isRead: isHome || read?.has(change) === true },
      };
      if (!cell.isBare) output.changes.push(entry);
      if (tried) count(tally, tried.found.verdict);
      if (!tried || tried.found.verdict.ok) continue;
      if (cell.isBare && tried.untold) continue;
      const problem = isHome ? staleReadProblem(build, change) : changeProblem(cell, change, tried);
      const failure = failureOf('impact', cell, { kind: 'change', field: undefined, changed: old.path }, tried.found, {
        code: problem.code,
      });
      causes.add(`${kind} ${entry.path}`, () => problem, failure);
      const { payload, expected, actual, message } = evidenceOf(
        cell,
        wholeFixture('change', tried.payload, tried.payload, ''),
        tried.found,
        problem,
      );
      Object.assign(entry, {
        waivers: failure.waivers,
        witness: { build: build.id, payload, expected, actual, message, problem },
        declaration: declarationOf(change, entry.from, version),
      });
    }
  }
}

const runOf = ({ payload, result }: Start): Run => ({ result, receipts: [], delivered: payload, invalid: undefined });
