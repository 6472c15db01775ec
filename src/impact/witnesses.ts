import { EXTRA_KEY } from '../checks/changes.js';
import { checkValid } from '../checks/check.js';
import { runOne } from '../checks/route.js';
import { isAbsent } from '../fields/absence.js';
import { isAllowed } from '../fields/allowed.js';
import { converter } from '../fields/convert.js';
import { indexOfVersion } from '../fields/field.js';
import { distinct } from '../generate/rules/fingerprint.js';
import { childOf, matches, withEach, without, withValue } from '../json/access.js';
import { equal } from '../json/equal.js';
import type { Json, JsonObject } from '../json/value.js';
import type { Witnessed } from '../judge/change-rules.js';
import { judgeChange } from '../judge/change-rules.js';
import type { RoutedCell } from '../judge/claims.js';
import { dualPhaseOf } from '../judge/claims.js';
import { sameResult } from '../judge/judge.js';
import { madeUpLike, sameButForEcho } from '../judge/members.js';
import type { Run } from '../judge/result.js';
import { isRefusal } from '../judge/result.js';
import type { Judged } from '../judge/rule.js';
import { homeBuild } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import type { Changed } from './changed.js';
import { fieldCovering } from './changed.js';
import { defaultOf, respelling } from './changes.js';
import { FACTORS } from './conversions.js';
import { withChange, withEvery } from './make-change.js';
import { isTelling } from './moves.js';
import type { PayloadPair } from './pairs.js';
import { pairedAt } from './pairs.js';
import type { Reader, Start } from './reader.js';

/** A witness with its verdict. */
export interface Tried {
  payload: Json;
  found: Judged;
  /** The reading may be right for all that anyone has said: nothing tells how the new member should read. */
  untold?: boolean;
}

/** Puts the changes of one version to one build, along its cell's route. */
export class Witnesses {
  /** New keys in which the build was seen to find what a removed key held. */
  readonly standIns = new Set<Changed>();
  private readonly runners: Runners;
  private readonly reader: Reader;
  private readonly cell: RoutedCell;
  private readonly changes: readonly Changed[];
  private readonly pairs: readonly PayloadPair[];
  private readonly addedKeys: string[];
  private readonly byFields: (payload: Json) => Json;

  constructor(
    runners: Runners,
    reader: Reader,
    cell: RoutedCell,
    changes: readonly Changed[],
    pairs: readonly PayloadPair[],
  ) {
    [this.runners, this.reader, this.cell, this.changes, this.pairs] = [runners, reader, cell, changes, pairs];
    const { project, build, version } = cell;
    this.addedKeys = changes.flatMap(({ kind, next }) => (kind === 'added' ? [next.key as string] : []));
    // With no schemas, so that it does nothing but move the declared fields.
    const convert = converter(
      { fields: project.fields, versions: project.versions.map(({ name }) => ({ name })) },
      build.reads,
      version,
    );
    this.byFields = (payload) => convert(payload).payload;
  }

  /** The first witness of a change that fails, or else the last that was tried. */
  async of(change: Changed, starts: AsyncIterable<Start>): Promise<Tried | undefined> {
    let last: Tried | undefined;
    let form: Changed | undefined;
    for await (const start of starts) {
      if (change.lackers) return this.ofLackers(change, change.lackers, start);
      if (change.isMarker) return this.ofMarker(change, start);
      if (change.kind === 'values') {
        const { recased } = change;
        // After the members of the samples come those that only the code names.
        const lost = matches(start.payload, change.old.path).flatMap(({ value }) => (isAbsent(value) ? [] : [value]));
        const own = last && recased ? { ...change, lost, gained: [...distinct(lost.map(recased))] } : change;
        last = (await this.ofMembers(own, start)) ?? last;
        if (!recased || last?.found.verdict.ok === false) return last;
        continue;
      }
      if (!form && (await this.isCarried(change, start))) return undefined;
      form ??= await this.formOf(change, start);
      for (const gap of change.gaps ?? [undefined]) {
        last = (gap ? await this.ofGap(change, start, gap) : await this.ofSame(form, start)) ?? last;
        if (last?.found.verdict.ok === false) return this.confirmed(last, start);
      }
    }
    return last;
  }

  private async confirmed(tried: Tried, start: Start): Promise<Tried> {
    const { delivered, result } = tried.found.run;
    await this.reader.confirm(start);
    if (delivered !== undefined) await this.reader.confirm({ payload: delivered, context: start.context, result });
    return tried;
  }

  /** In a dual phase the producer keeps the declared old spellings, whatever becomes of the object around them. */
  private send(payload: Json, { context }: Start): Promise<Run> {
    return runOne(this.runners, this.cell, dualPhaseOf(this.cell)?.withOldSpellings(payload) ?? payload, context);
  }

  /** `payload`, which is the start or what an adapter needs it to be, with some changes. Any that cannot be made is left. */
  private with(changes: readonly Changed[], payload: Json, start: Start): Json {
    return changes.reduce((result, change) => withChange(result, start.payload, change, this.pairs) ?? result, payload);
  }

  /** The start as the other version would send it, as far as can be told, apart from one change. */
  private whole(start: Start, but: Changed): Json {
    const others = this.changes.filter(
      (change) =>
        change.old !== but.old &&
        change.next !== but.next &&
        (change.kind === 'added' || !fieldCovering(this.cell, change)),
    );
    return this.with(others, this.byFields(start.payload), start);
  }

  private async verdictAtHome(payload: Json, { context }: Start): Promise<Judged | undefined> {
    const { project, consumer, version } = this.cell;
    if (!homeBuild(consumer, version) || !isAllowed(project, version, payload)) return undefined;
    return (await checkValid(this.runners, [this.cell], [{ payload, context }]))[0]?.[0];
  }

  /**
   * Samples of different situations cannot show where a value went, or in what unit. If the build finds it under some
   * new key or factor, that is taken for the change.
   */
  private async formOf(change: Changed, start: Start): Promise<Changed> {
    const [value] = change.old.values;
    // An old spelling that goes, beside a new one that was there all along.
    const twins =
      change.moved || !isTelling(value)
        ? []
        : (change.next.parent?.children ?? []).filter(
            (other) =>
              other.key !== undefined &&
              equal(change.old.parent?.child(other.key).values[0], value) &&
              other.values.length > 0,
          );
    if (change.kind !== 'removed' || (change.moved && pairedAt(this.pairs, change.old, change.next).length > 0))
      return change;
    const isNumber = change.old.types.includes('number') && !change.factor;
    const added = change.moved
      ? []
      : this.changes.filter(
          ({ kind, next }) => kind === 'added' && next.types.some((type) => change.old.types.includes(type)),
        );
    const forms: [Changed, Changed?][] = [
      ...twins.map((next): [Changed] => [{ ...change, moved: true, next }]),
      [change],
      ...(change.moved && isNumber ? FACTORS.slice(0, 4) : []).map((factor): [Changed] => [{ ...change, factor }]),
      ...(this.pairs.length > 0 ? [] : added.slice(0, 5)).map((other): [Changed, Changed] => [
        { ...change, moved: true, next: other.next },
        other,
      ]),
    ];
    for (const [form, standIn] of forms.length > 1 ? forms : []) {
      if (!(await this.ofSame(form, start))?.found.verdict.ok) continue;
      if (standIn) this.standIns.add(standIn);
      return form;
    }
    return change;
  }

  private async ofSame(change: Changed, start: Start): Promise<Tried | undefined> {
    const { project, build, version, route } = this.cell;
    const make = (payload: Json): Json | undefined => withChange(payload, start.payload, change, this.pairs);
    const [alone, whole] = [
      make(route.length > 0 ? this.byFields(start.payload) : start.payload),
      make(this.whole(start, change)),
    ];
    if (alone === undefined || whole === undefined || (equal(alone, start.payload) && !change.reembedded))
      return undefined;
    // What an older version never had is not lost: a payload without it is just another situation.
    const isOlder = indexOfVersion(project, version) < indexOfVersion(project, build.reads);
    const isLack = isOlder && change.kind === 'removed' && !change.moved;
    if (
      isLack &&
      !change.old.isRequired &&
      change.old.values.length < (change.old.parent?.objects.length ?? 0) + Number(change.old.isNamed)
    )
      return undefined;
    const witnessed: Witnessed = {
      situation: isLack ? 'gap' : 'same',
      before: start.result,
      runs: [await this.send(route.length > 0 ? whole : alone, start)],
      addedKeys: this.addedKeys,
    };
    if (!judgeChange(witnessed).verdict.ok) {
      const added = this.with(
        this.changes.filter(({ kind }) => kind === 'added'),
        alone,
        start,
      );
      for (const payload of distinct(route.length > 0 ? [alone, added] : [added, whole]))
        witnessed.runs.push(await this.send(payload, start));

      if (isOlder || change.kind === 'added') witnessed.atHome = await this.verdictAtHome(whole, start);
      if (
        change.kind === 'added' &&
        !this.pairs.some(([, next]) => matches(next, change.next.path).some(({ value }) => value !== undefined))
      )
        witnessed.knows = await this.knowsKey(change, start, witnessed.runs[0] as Run);
    }
    return { payload: route.length > 0 ? whole : alone, found: judgeChange(witnessed) };
  }

  /** Whether a value that is gone must live on under some new key: it matters to the old sample, yet the new one reads the same. */
  private async isCarried({ kind, moved, old }: Changed, { context }: Start): Promise<boolean> {
    const pair =
      kind === 'removed' && !moved
        ? this.pairs.find(([payload]) => matches(payload, old.path).some(({ value }) => !isAbsent(value)))
        : undefined;
    if (!pair || !this.changes.some((change) => change.kind === 'added')) return false;
    const [before, lacking] = [
      await this.reader.read(pair[0], context),
      await this.reader.read(without(pair[0], old.path), context),
    ];
    return (
      before.result.kind === 'reading' &&
      !sameResult(before.result, lacking.result) &&
      sameResult(before.result, (await this.send(pair[1], before)).result)
    );
  }

  /** A real payload that lacks the key, against the same with the key put back: holding its stand-in's value, if it has one. */
  private async ofLackers(
    { old, next, standIn }: Changed,
    lackers: JsonObject[],
    start: Start,
  ): Promise<Tried | undefined> {
    let root = next;
    while (root.parent) root = root.parent;
    const meantIn = (object: Json): Json | undefined =>
      standIn ? childOf(object, standIn.key as string) : (old.examples.find(isTelling) ?? old.examples[0]);
    const lacker = lackers.find((object) => isTelling(meantIn(object))) ?? lackers[0];
    const holders = next.path.slice(0, -1);
    const payload = root.values.find((sample) =>
      matches(sample, holders).some(({ value }) => value === lacker),
    ) as Json;
    const meant = withEach(payload, holders, (object) =>
      lackers.includes(object as JsonObject)
        ? withValue(without(object, standIn?.path.slice(-1) ?? []), [old.key as string], meantIn(object) ?? null)
        : object,
    );
    const before = await this.reader.read(meant, start.context);
    if (before.result.kind !== 'reading') return undefined;
    const [situation, run] = [standIn ? ('same' as const) : ('gap' as const), await this.send(payload, start)];
    const knows = sameResult(before.result, run.result);
    return {
      payload,
      found: judgeChange({ situation, before: before.result, runs: [run], addedKeys: this.addedKeys, knows }),
    };
  }

  /** Code may well repeat a version's number, but one that refuses the new number refuses every payload. */
  private async ofMarker(change: Changed, start: Start): Promise<Tried> {
    const payload = withEvery(this.whole(start, change), change.next.path, change.gained?.[0]);
    const [run, unmarked] = [await this.send(payload, start), await this.send(this.whole(start, change), start)];
    const knows = !isRefusal(run.result) || isRefusal(unmarked.result);
    return {
      payload,
      found: judgeChange({ situation: 'same', before: start.result, runs: [run], addedKeys: this.addedKeys, knows }),
    };
  }

  private async knowsKey({ next }: Changed, start: Start, run: Run): Promise<boolean> {
    const other = await this.reader.read(
      withEvery(start.payload, [...next.path.slice(0, -1), EXTRA_KEY], next.examples[0] ?? null),
      start.context,
    );
    return run.result.kind === 'reading' && sameResult(other.result, start.result);
  }

  /** A new situation is sent whole if an adapter is to get it, which would refuse it for the other changes' sake. */
  private async ofNew(
    change: Changed,
    start: Start,
    value: Json | undefined,
  ): Promise<{ payload: Json; runs: Run[]; atHome: () => Promise<Judged | undefined> }> {
    const whole = withEvery(this.whole(start, change), change.next.path, value);
    const payload = this.cell.route.length > 0 ? whole : withEvery(start.payload, change.next.path, value);
    return { payload, runs: [await this.send(payload, start)], atHome: () => this.verdictAtHome(whole, start) };
  }

  private async ofGap(change: Changed, start: Start, gap: 'absent' | 'null'): Promise<Tried> {
    const stands = gap === 'absent' ? defaultOf(change.next) : undefined;
    const before =
      stands === undefined
        ? start
        : await this.reader.read(withEvery(start.payload, change.old.path, stands), start.context);
    const { payload, runs, atHome } = await this.ofNew(change, start, gap === 'null' ? null : undefined);
    const witnessed: Witnessed = {
      situation: 'gap',
      before: before.result,
      hasDefault: stands !== undefined,
      runs,
      addedKeys: this.addedKeys,
    };
    if (!judgeChange(witnessed).verdict.ok) witnessed.atHome = await atHome();
    return { payload, found: judgeChange(witnessed) };
  }

  private async ofMembers(change: Changed, start: Start): Promise<Tried | undefined> {
    const { old, gained = [], lost = [] } = change;
    const readAs = (member: Json): Promise<Start> =>
      this.reader.read(withEvery(start.payload, old.path, member), start.context);
    let last: Tried | undefined;
    for (const member of gained.slice(0, MOST_MEMBERS_TRIED)) {
      const { payload, runs, atHome } = await this.ofNew(change, start, member);
      const [spelling, madeUp] = [respelling(member, lost), madeUpLike(member)];
      const witnessed: Witnessed = {
        situation: spelling === undefined ? 'member' : 'gap',
        before: spelling === undefined ? start.result : (await readAs(spelling)).result,
        hasDefault: true,
        runs,
        addedKeys: this.addedKeys,
      };
      if (!judgeChange(witnessed).verdict.ok) {
        const [{ result }, unknown] = [runs[0] as Run, (await readAs(madeUp)).result];
        // Code that only repeats the value, whichever it is, has nothing to know.
        let onlyEchoes = true;
        for (const other of distinct([...old.examples, ...lost]))
          onlyEchoes &&= sameButForEcho((await readAs(other)).result, other, unknown, madeUp);
        witnessed.atHome = await atHome();
        witnessed.knows =
          onlyEchoes ||
          (spelling === undefined
            ? !sameButForEcho(result, member, unknown, madeUp)
            : sameButForEcho(result, member, witnessed.before, spelling));
      }
      last = { payload, found: judgeChange(witnessed), untold: spelling === undefined && !witnessed.atHome };
      if (!last.found.verdict.ok) return this.confirmed(last, start);
    }
    return last;
  }
}

const MOST_MEMBERS_TRIED = 50;
