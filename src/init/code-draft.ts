import { EXTRA_KEY } from '../checks/changes.js';
import type { SessionOptions } from '../checks/session.js';
import { converter } from '../fields/convert.js';
import { closed, embeddedIssues } from '../fields/embedded.js';
import type { Change } from '../impact/answer.js';
import { type Changed, fieldAt } from '../impact/changed.js';
import { withChange, withEvery } from '../impact/make-change.js';
import { type Age, type Both, both, otherThan, VERSIONS } from '../impact/samples/both.js';
import { declarableIn, rawVersionsOf } from '../impact/samples/embedded-in.js';
import type { LoneCode } from '../impact/samples/old-code.js';
import { OldCode } from '../impact/samples/old-code.js';
import { Versions } from '../impact/versions.js';
import { equal } from '../json/equal.js';
import { formatPath, overlaps } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { sameResult } from '../judge/judge.js';
import type { Read } from '../judge/result.js';
import { FourcellError } from '../problems/error.js';
import type { Project } from '../project/project.js';
import type { RawField, RawMatrix } from '../project/raw.js';
import { draftOf } from './draft.js';
import { namer } from './namer.js';
import { fieldFor, type ReadChange, startOf } from './read-changes.js';
import type { NamedPair } from './reading.js';

export interface DraftedScenario {
  name: string;
  /** Undefined for a version that cannot tell it. */
  payloads: Both<Json | undefined>;
  reading?: Json | undefined;
  /** The change that it is there to show. */
  shows?: ReadChange;
}

export interface CodeDraft {
  name: string;
  versions: RawMatrix['versions'] & {};
  changes: ReadChange[];
  scenarios: DraftedScenario[];
  /** The paths that the code reads, and at which samples that are otherwise alike just hold other values. */
  differing: string[];
  /** Whether the code refuses a key that it does not know. */
  isStrict: boolean;
}

const MOST_TRIED = 30;

/** The fields, with their units, that two samples of one situation show. Samples past `init`'s limits show none. */
function draftedFrom(pair: Both<Json>): NamedPair[] {
  try {
    const { fields, questions } = draftOf(pair, VERSIONS);
    return [
      ...fields,
      ...questions.flatMap(({ code, choices }) => choices.filter(({ note }) => note ?? code === 'changed')),
    ];
  } catch (thrown) {
    if (thrown instanceof FourcellError) return [];
    throw thrown;
  }
}

/** A payload as the other version would send it: with the fields converted, and those of the other changes that `make` picks. */
function counterpart(
  project: Project,
  versions: Versions,
  age: Age,
  payload: Json,
  make: (change: Changed) => boolean,
): Json | undefined {
  const [from, to] = [VERSIONS[age], VERSIONS[otherThan(age)]];
  const converted = converter(project, from, to)(payload);
  if (converted.refusals.length > 0) return undefined;
  const { changes, pairs } = versions.between(from, to);
  return changes
    .filter(
      (change) => make(change) && !fieldAt(project, from, change.old.path) && !fieldAt(project, to, change.next.path),
    )
    .reduce(
      (sum, change) => withChange(sum, payload, change, change.kind === 'differs' ? [] : pairs) ?? sum,
      converted.payload,
    );
}

/** Fields for the changes that the code reads, and scenarios on which `run` fails just if one of them breaks it. */
export async function codeDraftOf(given: Both<Json[]>, lone: LoneCode, options: SessionOptions): Promise<CodeDraft> {
  const embedded = declarableIn(given);
  const code = new OldCode(lone, { given, embedded }, options);
  const samples = both((age) => code.corpora[age].given.map(({ payload }) => payload));
  const impact = await code.impact();
  const untested = impact.findings.find(({ code }) => code === 'refuses-samples' || code === 'reads-nothing');
  if (untested) throw new FourcellError('usage', untested.message, untested.hint);
  const versions = new Versions(code.project(), code.corpora, code.literals().words);
  const { changes, pairs } = versions.between(...VERSIONS);

  // Of many samples, one that the code reads stands for each version.
  const declared = code.project();
  const tried = both((age) => {
    const valid = samples[age].filter((payload) => embeddedIssues(declared, VERSIONS[age], payload).length === 0);
    return (valid.length > 0 ? valid : samples[age]).slice(0, MOST_TRIED);
  });
  const extended =
    impact.ok && tried[0].every(isObject) ? tried[0].map((payload) => withEvery(payload, [EXTRA_KEY], true)) : [];
  const results = await code.results([...tried[0], ...tried[1], ...extended]);
  const resultsOf = both((age) => results.splice(0, tried[age].length));
  const picks = both((age) =>
    Math.max(
      0,
      resultsOf[age].findIndex(({ kind }) => kind === 'reading'),
    ),
  );
  const [old, next] = both((age) => tried[age][picks[age]] as Json);
  const [before, after] = both((age) => resultsOf[age][picks[age]] as Read);
  if (before.kind !== 'reading')
    throw new FourcellError(
      'usage',
      `the code reads none of the first ${MOST_TRIED} old samples`,
      'Put one that it reads first.',
    );
  if (equal(before.reading, {})) {
    const hint = 'Give a sample in which it finds something, or make it return all that it understood.';
    throw new FourcellError('usage', 'the code reads the old sample as {}, which leaves nothing to expect', hint);
  }
  const isStrict = results[picks[0]]?.kind === 'rejected';
  const sample = { payload: old, reading: before.reading };

  const read = impact.changes.filter(({ readBy }) => readBy.length > 0);
  const isAlike = pairs.some((pair) => pair[0] === old && pair[1] === next);
  const isRead = ({ columns }: NamedPair): number => Number(impact.reads.some(({ path }) => path === columns[0].text));
  const drafted = isAlike ? draftedFrom([old, next]).sort((a, b) => isRead(b) - isRead(a)) : [];
  // To `impact` a value just differs where `init` may see a form, such as another zero. Any text could be an enum's.
  const isExplained = (path: string): boolean =>
    drafted.some(({ columns, places }) => columns[0].text === path && !places[0].values);
  const differing = isAlike && !sameResult(before, after) ? read.filter(({ kind }) => kind === 'differs') : [];
  const [explained, unexplained] = [true, false].map((is) =>
    differing.filter(({ path }) => isExplained(path) === is),
  ) as [Change[], Change[]];
  const isOneSituation =
    isAlike && unexplained.length === 0 && (sameResult(before, after) || !impact.ok || explained.length > 0);
  const candidates = [
    ...read.filter(({ kind, ok }) => kind !== 'differs' && !(kind === 'added' && ok)),
    ...explained.map((change) => ({ ...change, ok: false })),
  ];
  const [found, nameAt]: [ReadChange[], ReturnType<typeof namer>] = [[], namer()];
  const fields: Record<string, RawField> = {};
  for (const judged of candidates) {
    const change = changes.find(
      ({ kind, old }) => kind === judged.kind && formatPath(old.path) === judged.path,
    ) as Changed;
    const start = await startOf(code, versions, change, judged, sample);
    const one: ReadChange = { name: nameAt(change.old.path), judged, change, start };
    const payloads = { v1: old, ...(isOneSituation && { v2: next }) };
    const fits = (declared: RawField): boolean =>
      !!code.projectWith({ ...fields, [one.name]: declared }, payloads, sample.reading);
    Object.assign(one, await fieldFor(code, one, drafted, fits));
    if (one.field) fields[one.name] = one.field.declared;
    if (one.field || judged.kind !== 'differs') found.push(one);
  }

  const project = code.project({ fields });
  const isUnread = ({ old, next }: Changed): boolean =>
    !found.some(({ change }) =>
      [change.old, change.next].some(({ path }) => overlaps(path, old.path) || overlaps(path, next.path)),
    ) && !read.some(({ path }) => path === formatPath(old.path));
  const upgraded = (payload: Json, shown?: Changed): Json | undefined =>
    counterpart(project, versions, 0, payload, (change) => change === shown || isUnread(change));
  const scenarios: DraftedScenario[] = isOneSituation
    ? [{ name: 'sample', payloads: [old, next], reading: sample.reading }]
    : [
        { name: 'old-sample', payloads: [old, upgraded(old)], reading: sample.reading },
        {
          name: 'new-sample',
          payloads: [counterpart(project, versions, 1, next, (change) => !impact.ok || isUnread(change)), next],
        },
      ];
  for (const shows of found.filter(({ judged, field, start }) => !judged.ok && !(field && start?.payload === old))) {
    const { start, change, judged } = shows;
    const payload = start?.payload ?? (judged.witness?.payload as Json);
    const payloads = [payload, upgraded(payload, start && change)] as const;
    const scenario = { name: `${shows.name}-${change.kind}`, payloads, reading: start?.reading, shows };
    // A finding names the first scenario that shows it, which with no field is all that points to the path.
    scenarios.splice(shows.field ? scenarios.length : 0, 0, scenario);
  }

  for (const scenario of scenarios) {
    const { payloads } = scenario;
    scenario.payloads = both((age) => payloads[age] && closed(project, VERSIONS[age], payloads[age]));
  }
  return {
    name: code.name,
    versions: rawVersionsOf(embedded),
    changes: found,
    scenarios,
    differing: unexplained.map(({ path }) => path),
    isStrict,
  };
}
