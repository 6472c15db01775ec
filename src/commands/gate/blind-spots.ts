// Finds the gate's blind spots: the places where a check passed only because it had nothing to look at.

import { findMatches } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { stringify } from '../../base/json/text.js';
import { getOwn, type Json } from '../../base/json/value.js';
import { formatCount, formatList, formatNumber } from '../../base/problems/words.js';
import type { Finding, Risk } from '../../engine/evidence/finding.js';
import { type Field, getPlace, type Place } from '../../project/fields/field.js';
import { isAbsent } from '../../project/fields/stored.js';
import type { AcceptedBlindSpot } from '../../project/project.js';
import { parseRelease } from '../../project/time.js';
import type { ImpactAnswer } from '../impact/answer.js';
import type { ReplayAnswer } from '../replay/answer.js';
import { listAliasesInUse } from '../run/findings.js';
import type { BlindSpot } from './answer.js';
import type { GateEvidence } from './evidence.js';

/** The hint for each risk of `impact` which means that it did not look everywhere. */
const HINT_BY_IMPACT_RISK: Readonly<Record<string, string>> = {
  'search-cut-short': 'Add scenarios for the cases that matter.',
  'unopened-json': 'List its path under embedded in each version that keeps JSON there.',
};

/** Whether a finding of `impact` says that something could not be tested, and so has no misread payload to show. */
export function lacksWitness({ code }: Finding): boolean {
  return ['unknown-member', 'reads-nothing', 'refuses-samples', 'refuses-new-samples', 'untested'].includes(code);
}

function listValuesAt(payloads: readonly Json[], place: Place): Json[] {
  return payloads
    .flatMap((payload) => findMatches(payload, place.path))
    .flatMap(({ value }) => (isAbsent(value) ? [] : [value]));
}

function* findUnshownFields({ project: { consumers, fields }, run }: GateEvidence): Generator<BlindSpot> {
  for (const { name, builds } of consumers) {
    if (builds.every(({ retired }) => retired)) continue;
    for (const field of fields) {
      const shownBy = run.fields.find((result) => result.name === field.name)?.shownBy ?? [];
      const receivesField = builds.some(({ reads }) => getPlace(field, reads));
      if (!receivesField || builds.some(({ id }) => shownBy.includes(id))) continue;
      yield {
        code: 'unshown-field',
        about: `${name}.${field.name}`,
        message: `No reading of ${name} shows ${field.name}, so a wrong value there would pass`,
        hint: 'Make the reading hold what it understood of the field, record its effects, or narrow ignore.',
      };
    }
  }
}

/** How a place writes its value, without where it is and without what only the schema says. */
function describeEncoding({ path: _path, step: _step, pattern: _pattern, ...encoding }: Place): Json {
  return JSON.parse(stringify(encoding));
}

/** The members of a field's `values` that a given or a recorded payload holds, in any version. */
function listSeenMembers({ project, samples }: GateEvidence, field: Field): string[] {
  return Object.entries(field.at).flatMap(([version, place]) => {
    const given = project.scenarios
      .filter(({ given }) => given.includes(version))
      .map(({ payloads }) => payloads[version] as Json);
    const tested = listValuesAt([...given, ...samples.of(version).map(({ payload }) => payload)], place);
    return Object.entries(place.values ?? {})
      .filter(([, spellings]) => [spellings].flat().some((spelling) => tested.some((value) => equal(value, spelling))))
      .map(([member]) => member);
  });
}

/** The enum members that are spelt differently in another version, and that no payload holds. */
function listUnseenMembers(evidence: GateEvidence, field: Field, place: Place): string[] {
  if (!place.values) return [];
  const seen = listSeenMembers(evidence, field);
  const isRespelt = (member: string, spelling: Json): boolean =>
    Object.values(field.at).some(
      ({ values = {} }) => Object.hasOwn(values, member) && !equal(values[member], spelling),
    );
  return Object.entries(place.values)
    .filter(([member, spelling]) => !seen.includes(member) && isRespelt(member, spelling))
    .map(([member]) => member);
}

/** Finds the declarations of fields that no payload confirms, and that could therefore be wrong. */
function* findUnconfirmedFields(evidence: GateEvidence): Generator<BlindSpot> {
  const { project, to } = evidence;
  // A payload confirms a declaration if something independent says what it means: another given payload, or an expect.
  const confirming = project.scenarios
    .filter(({ given, expect }) => given.includes(to) && (given.length > 1 || Object.keys(expect).length > 0))
    .map(({ payloads }) => payloads[to] as Json);
  for (const field of project.fields) {
    const place = getPlace(field, to);
    if (!place || Object.keys(field.at).length === 1) continue;
    const spot = { code: 'unpinned', about: field.name };
    const values = listValuesAt(confirming, place);
    const changesEncoding = Object.values(field.at).some(
      (other) => !equal(describeEncoding(other), describeEncoding(place)),
    );
    if (values.length === 0) {
      const message = `No given ${to} payload holds ${field.name}, so nothing confirms where it is declared to be`;
      yield { ...spot, message, hint: `Add a scenario that gives it in ${to} and in another version.` };
    } else if (changesEncoding && !place.values && values.every((value) => Number(value) === 0)) {
      const message = `${field.name} is 0 in every given ${to} payload, so any scale would agree`;
      yield { ...spot, message, hint: 'Add a scenario that gives it another value in both versions.' };
    }
    const unseen = listUnseenMembers(evidence, field, place);
    if (unseen.length > 0) {
      const message = `No scenario and no trace has ${field.name} as ${formatList(unseen, 'or', 6)}, so two members could be swapped`;
      yield { ...spot, message, hint: 'Add a scenario for each, with both payloads.' };
    }
  }
}

function* findUntestedChanges({ findings, changes, risks }: ImpactAnswer, to: string): Generator<BlindSpot> {
  const memberHint = `Make it handle or refuse that member, or add a build that is written for ${to}.`;
  for (const { id, code, message, hint, cells } of findings.filter(lacksWitness)) {
    const about = changes.find(({ finding }) => finding === id)?.path ?? cells[0]?.build ?? to;
    yield { code, about, message, hint: code === 'unknown-member' ? memberHint : hint };
  }
  for (const { code, message } of risks) {
    const hint = getOwn(HINT_BY_IMPACT_RISK, code);
    if (hint) yield { code, about: to, message, hint };
  }
}

function* findMissingDeclarations({ project, to, run, impact }: GateEvidence): Generator<BlindSpot> {
  const usesAdapters = run.cells.some(({ claim }) => claim === 'adapter');
  const readsChange = impact?.changes.some(
    ({ kind, readBy }) => readBy.length > 0 && ['removed', 'retyped', 'scaled'].includes(kind),
  );
  if (project.fields.length > 0 || !(usesAdapters || readsChange)) return;
  yield {
    code: 'nothing-declared',
    about: to,
    message: 'No field is declared, so no value was tried missing, null, zero or in conflict',
    hint: 'Declare what changes under fields. "fourcell impact" lists it.',
  };
}

function* findUntestedRecords(
  { producers, unsampled }: GateEvidence,
  replay: ReplayAnswer | undefined,
): Generator<BlindSpot> {
  for (const { name, refused, records } of [replay, ...producers.replays].flatMap((one) => one?.sources ?? [])) {
    if (refused * 10 <= records.replayed) continue;
    yield {
      code: 'refused-records',
      about: name,
      message: `Builds refuse ${formatNumber(refused)} of the ${formatCount(records.replayed, 'payload')} of ${name} in their own version, and two refusals prove nothing`,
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
}

function* findUnjudgedReleases({ project, run, release, skip }: GateEvidence): Generator<BlindSpot> {
  if (release !== undefined || skip.includes('aliases')) return;
  for (const { name, removeIn = '' } of new Set(listAliasesInUse(project, run.cells).map(({ field }) => field))) {
    if (!parseRelease(removeIn)) continue;
    yield {
      code: 'unknown-release',
      about: name,
      message: `The old spelling of ${name} goes in release ${removeIn}, and no --release says whether that has come`,
      hint: 'Add --release with the release that is being cut.',
    };
  }
}

function* findAllBlindSpots(evidence: GateEvidence, replay: ReplayAnswer | undefined): Generator<BlindSpot> {
  const { project, impact, to, skip } = evidence;
  yield* findUnshownFields(evidence);
  yield* findUnconfirmedFields(evidence);
  if (impact) yield* findUntestedChanges(impact, to);
  yield* findMissingDeclarations(evidence);
  yield* findUntestedRecords(evidence, replay);
  yield* findUnjudgedReleases(evidence);
  for (const id of new Set(skip)) {
    const hint = `Run the gate without --skip ${id}.`;
    yield { code: 'skipped', about: id, message: `The condition ${id} was skipped`, hint };
  }
  if (project.initComments.length > 0) {
    yield {
      code: 'unreviewed',
      about: project.file,
      message: `${project.file} still has ${formatCount(project.initComments.length, 'comment')} by init that nobody has dealt with`,
      hint: 'Check each REVIEW and SETTLE line, and delete it.',
    };
  }
}

function acceptsBlindSpot({ code, about }: AcceptedBlindSpot, spot: BlindSpot): boolean {
  if (code !== spot.code) return false;
  if (about === undefined || about === spot.about) return true;
  // `billing` and `price` each name `billing.price`.
  return code === 'unshown-field' && `.${spot.about}.`.includes(`.${about}.`);
}

/** Returns the open blind spots, a sentence for each that `gate.accept` names, and a risk for each unused entry there. */
export function findBlindSpots(
  evidence: GateEvidence,
  replay: ReplayAnswer | undefined,
): { open: BlindSpot[]; trusted: string[]; risks: Risk[] } {
  const { accept } = evidence.project.gate;
  const all = [...findAllBlindSpots(evidence, replay)];
  const open: BlindSpot[] = [];
  const trusted: string[] = [];
  for (const spot of all) {
    const entry = accept.find((accepted) => acceptsBlindSpot(accepted, spot));
    if (entry) trusted.push(`${spot.message}. Accepted: ${entry.reason}`);
    else open.push(spot);
  }
  const risks = accept
    .filter((accepted) => !all.some((spot) => acceptsBlindSpot(accepted, spot)))
    .map(({ code, about }) => ({
      code: 'unused-accept',
      message: `gate.accept names ${code}${about ? ` about ${about}` : ''}, and there is no such blind spot`,
    }));
  return { open, trusted, risks };
}
