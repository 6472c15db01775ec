import type { Risk } from '../evidence/finding.js';
import { isAbsent } from '../fields/absence.js';
import type { Field, Place } from '../fields/field.js';
import { placeOf } from '../fields/field.js';
import type { ImpactAnswer } from '../impact/answer.js';
import { matches } from '../json/access.js';
import { equal } from '../json/equal.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { own } from '../json/value.js';
import { counted, digits, list } from '../problems/words.js';
import type { Accepted, Project } from '../project/project.js';
import { parseRelease } from '../project/release.js';
import type { ReplayAnswer } from '../replay/answer.js';
import type { RunAnswer } from '../run/answer.js';
import type { BlindSpot, ConditionId } from './answer.js';
import { listAliasesInUse } from './matrix-conditions.js';

/** What the blind spots are read from. */
export interface GateEvidence {
  to: string;
  skip: readonly ConditionId[];
  run: RunAnswer;
  release: string | undefined;
  replays: ReplayAnswer[];
  unsampled: string[];
  impact: ImpactAnswer | undefined;
  /** For each field with `values`, the members that recorded payloads hold. */
  recorded: Readonly<Record<string, string[]>>;
}

/** The findings of `impact` that come with no witness. */
export const UNWITNESSED: readonly string[] = ['unknown-member', 'reads-nothing', 'refuses-samples', 'untested'];

/** The risks of `impact` that mean it did not look, each with its cure. */
const UNSEARCHED: Readonly<Record<string, string>> = {
  'search-cut-short': 'Add scenarios for the cases that matter.',
  'unopened-json': 'List its path under embedded in each version that keeps JSON there.',
};

const valuesIn = (payload: Json | undefined, place: Place): Json[] =>
  matches(payload ?? null, place.path).flatMap(({ value }) => (isAbsent(value) ? [] : [value]));

/** The members of an enum that some payloads of a version hold. */
export function membersIn(field: Field, version: string, payloads: readonly Json[]): string[] {
  const place = placeOf(field, version);
  const held = place?.values ? payloads.flatMap((payload) => valuesIn(payload, place)) : [];
  return Object.entries(place?.values ?? {}).flatMap(([name, spelt]) =>
    [spelt].flat().some((one) => held.some((value) => equal(value, one))) ? name : [],
  );
}

function* unshownFields({ consumers, fields }: Project, { run }: GateEvidence): Generator<BlindSpot> {
  for (const { name, builds } of consumers.filter((consumer) => consumer.builds.some(({ retired }) => !retired))) {
    for (const field of fields.filter((candidate) => builds.some(({ reads }) => placeOf(candidate, reads)))) {
      if (
        run.fields
          .find((found) => found.name === field.name)
          ?.shownBy.some((id) => builds.some((build) => build.id === id))
      )
        continue;
      const hint = 'Make the reading hold what it understood of the field, record its effects, or narrow ignore.';
      yield {
        code: 'unshown-field',
        about: `${name}.${field.name}`,
        message: `No reading of ${name} shows ${field.name}, so a wrong value there would pass`,
        hint,
      };
    }
  }
}

function* unpinned({ fields, scenarios }: Project, { to, recorded }: GateEvidence): Generator<BlindSpot> {
  for (const field of fields) {
    const place = placeOf(field, to);
    const others = Object.entries(field.at).filter(([version]) => version !== to);
    if (!place || others.length === 0) continue;
    const spot = (message: string, hint: string): BlindSpot => ({ code: 'unpinned', about: field.name, message, hint });
    // A payload pins a declaration if something independent says what it means: another given payload, or an expect.
    const pinning = scenarios.filter(
      ({ given, expect }) => given.includes(to) && (given.length > 1 || Object.keys(expect).length > 0),
    );
    const held = pinning.flatMap(({ payloads }) => valuesIn(own(payloads, to), place));
    const formOf = ({ path: _path, step: _step, pattern: _pattern, ...form }: Place): Json =>
      JSON.parse(stringify(form));
    const isRespelt = others.some(([, other]) => !equal(formOf(other), formOf(place)));
    if (held.length === 0)
      yield spot(
        `No given ${to} payload holds ${field.name}, so nothing confirms where it is declared to be`,
        `Add a scenario that gives it in ${to} and in another version.`,
      );
    else if (isRespelt && !place.values && held.every((value) => Number(value) === 0)) {
      yield spot(
        `${field.name} is 0 in every given ${to} payload, so any scale would agree`,
        'Add a scenario that gives it another value in both versions.',
      );
    }
    const given = Object.keys(field.at).flatMap((version) =>
      membersIn(
        field,
        version,
        scenarios.flatMap((one) => (one.given.includes(version) ? [one.payloads[version] as Json] : [])),
      ),
    );
    const unseen = Object.entries(place.values ?? {}).filter(
      ([name, spelt]) =>
        !given.includes(name) &&
        !own(recorded, field.name)?.includes(name) &&
        others.some(
          ([, other]) =>
            other.values && Object.hasOwn(other.values, name) && !equal(other.values[name] as Json, spelt as Json),
        ),
    );
    if (unseen.length > 0)
      yield spot(
        `No scenario and no trace has ${field.name} as ${list(
          unseen.map(([name]) => name),
          'or',
          6,
        )}, so two members could be swapped`,
        'Add a scenario for each, with both payloads.',
      );
  }
}

function* unexamined(
  project: Project,
  { to, release, skip, run, replays, impact, unsampled }: GateEvidence,
): Generator<BlindSpot> {
  for (const { id, code, message, hint, cells } of impact?.findings.filter((finding) =>
    UNWITNESSED.includes(finding.code),
  ) ?? []) {
    yield {
      code,
      about: impact?.changes.find(({ finding }) => finding === id)?.path ?? cells[0]?.build ?? to,
      message,
      hint:
        code === 'unknown-member'
          ? `Make it handle or refuse that member, or add a build that is written for ${to}.`
          : hint,
    };
  }
  for (const { code, message } of impact?.risks ?? []) {
    const hint = own(UNSEARCHED, code);
    if (hint) yield { code, about: to, message, hint };
  }
  const isBridged = run.cells.some(({ claim }) => claim === 'adapter');
  if (
    project.fields.length === 0 &&
    (isBridged ||
      impact?.changes.some(({ kind, readBy }) => readBy.length > 0 && ['removed', 'retyped', 'scaled'].includes(kind)))
  ) {
    yield {
      code: 'nothing-declared',
      about: to,
      message: 'No field is declared, so no value was tried missing, null, zero or in conflict',
      hint: 'Declare what changes under fields. "fourcell impact" lists it.',
    };
  }
  for (const { name, refused, records } of replays
    .flatMap(({ sources }) => sources)
    .filter((source) => source.refused * 10 > source.records.replayed)) {
    const message = `Builds refuse ${digits(refused)} of the ${counted(records.replayed, 'payload')} of ${name} in their own version, and two refusals prove nothing`;
    yield {
      code: 'refused-records',
      about: name,
      message,
      hint: 'Check payloadPath and the context, or leave those records out with where.',
    };
  }
  for (const name of unsampled) {
    yield {
      code: 'unsampled-traces',
      about: name,
      message: `The records that were replayed from ${name} are not here, so coverage did not look for changes in them`,
      hint: 'Give the gate the same trace files as the replay. It only samples them.',
    };
  }
  if (release === undefined && !skip.includes('aliases')) {
    for (const { name, removeIn } of new Set(listAliasesInUse(project, run.cells).map(({ field }) => field))) {
      if (!parseRelease(removeIn ?? '')) continue;
      yield {
        code: 'unknown-release',
        about: name,
        message: `The old spelling of ${name} goes in release ${removeIn}, and no --release says whether that has come`,
        hint: 'Add --release with the release that is being cut.',
      };
    }
  }
  for (const id of skip)
    yield {
      code: 'skipped',
      about: id,
      message: `The condition ${id} was skipped`,
      hint: `Run the gate without --skip ${id}.`,
    };
  if (project.marks.length > 0) {
    yield {
      code: 'unreviewed',
      about: project.file,
      message: `${project.file} still has ${counted(project.marks.length, 'comment')} by init that nobody has dealt with`,
      hint: 'Check each REVIEW and SETTLE line, and delete it.',
    };
  }
}

/** What the gate did not see: those that the matrix file accepts, in words, and the rest. */
export function blindSpotsOf(
  project: Project,
  examined: GateEvidence,
): { open: BlindSpot[]; trusted: string[]; risks: Risk[] } {
  const all = [...unshownFields(project, examined), ...unpinned(project, examined), ...unexamined(project, examined)];
  // `billing` and `price` each name `billing.price`.
  const accepts = ({ code, about }: Accepted, spot: BlindSpot): boolean =>
    code === spot.code &&
    (about === undefined ||
      about === spot.about ||
      (code === 'unshown-field' && `.${spot.about}.`.includes(`.${about}.`)));
  const reasonFor = (spot: BlindSpot): string | undefined =>
    project.gate.accept.find((accepted) => accepts(accepted, spot))?.reason;
  return {
    open: all.filter((spot) => reasonFor(spot) === undefined),
    trusted: all
      .filter((spot) => reasonFor(spot) !== undefined)
      .map((spot) => `${spot.message}. Accepted: ${reasonFor(spot)}`),
    risks: project.gate.accept
      .filter((accepted) => !all.some((spot) => accepts(accepted, spot)))
      .map(({ code, about }) => ({
        code: 'unused-accept',
        message: `gate.accept names ${code}${about ? ` about ${about}` : ''}, and there is no such blind spot`,
      })),
  };
}
