import { isAbsent } from '../fields/absence.js';
import { type Alias, type Dual, dualOf } from '../fields/dual.js';
import { embeddedIssues, hasEmbedded, opened } from '../fields/embedded.js';
import { isHeld } from '../fields/read.js';
import { matches } from '../json/access.js';
import { equal } from '../json/equal.js';
import { tryParseJson } from '../json/parse.js';
import { formatPath, generalise, isWildcard } from '../json/path.js';
import { show } from '../json/stringify.js';
import { isNumeric, isObject, type Json } from '../json/value.js';
import { list } from '../problems/words.js';
import type { Project, TraceSource } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import { schemasAt } from '../schema/lookup.js';
import type { SchemaBundle } from '../schema/schema.js';
import { type Validator, validatorOf } from '../schema/validator.js';
import type { Selection, TraceRecord } from '../traces/piece.js';
import { valueAt } from '../traces/value-at.js';
import type { Category } from './ledger.js';

/** A record that can be replayed. */
export interface Replayable extends Input {
  version: string;
  record: TraceRecord;
}

/** A record that cannot. Records with one `cause` are reported together, by the `reason` of the first. */
export interface SetAside {
  category: Category;
  cause: string;
  reason: string;
  version?: string;
  /** Its payload, if the reason may quote a part of it. */
  payload?: Json;
  record: TraceRecord;
}

interface Candidate {
  name: string;
  schema: SchemaBundle | undefined;
  validator: Validator | undefined;
  dual: Dual;
  embeds: boolean;
  /** A recorded payload as this version would open it. Undefined if it does not hold the strings declared. */
  open(payload: Json): Json | undefined;
}

/** Whether a record passes the source's `where`. */
export function isWanted({ where }: TraceSource, record: Json): boolean {
  return where.every(({ path, values }) => {
    const found = path.some(isWildcard) ? matches(record, path).map(({ value }) => value) : [valueAt(record, path)];
    return found.some((value) => values.some((wanted) => equal(wanted, value)));
  });
}

const isValid = ({ validator, dual }: Candidate, payload: Json): boolean =>
  !validator || validator.accepts(dual.withoutOldSpellings(payload)) || validator.accepts(payload);

/** With nothing to name it, a payload's version is the one whose dual form it has, or the only one that it fits. */
function versionsFitting(all: Candidate[], recorded: Json): Candidate[] {
  if (all.length === 1) return all;
  const payloads = all.map(({ open }) => open(recorded));
  const payloadAs = (candidate: Candidate): Json => payloads[all.indexOf(candidate)] as Json;
  const candidates = all.filter((_, i) => payloads[i] !== undefined);
  const twiceSpelt = (candidate: Candidate): Alias[] =>
    candidate.dual.aliases.filter(
      ({ old, now }) => now && isHeld(payloadAs(candidate), old) && isHeld(payloadAs(candidate), now),
    );
  const duals = candidates.filter((candidate) => twiceSpelt(candidate).length > 0);
  const valid = duals.filter((candidate) => isValid(candidate, payloadAs(candidate)));
  if (valid.length > 0) return valid;
  const fitting = candidates.filter((candidate) => candidate.validator?.accepts(payloadAs(candidate)));
  // A dual payload with a broken new side fits an open old schema, and must not pass as an old one. The key may be the
  // old version's own, though.
  const isOwnKey = ({ now }: Alias): boolean =>
    fitting.some(({ schema }) => schema && now && schemasAt(schema, now.path, 'possible').length > 0);
  const broken = duals.filter((candidate) => !twiceSpelt(candidate).every(isOwnKey));
  return broken.length > 0 ? broken : fitting;
}

/** Makes the function that tells what becomes of each record of a source. `wantsText`: some runner takes text. */
export function classifier(
  project: Project,
  source: TraceSource,
  { keepSpelling }: Selection,
  wantsText: boolean,
  context: Json,
): (record: TraceRecord) => Replayable | SetAside {
  const candidates = project.versions.map(({ name, schema }) => ({
    name,
    schema,
    validator: schema && validatorOf(schema),
    dual: dualOf(project, name),
    embeds: hasEmbedded(project, name),
    open(recorded: Json): Json | undefined {
      const payload = opened(project, name, recorded);
      return embeddedIssues(project, name, payload).length > 0 ? undefined : payload;
    },
  }));
  const byName = new Map(candidates.map((candidate) => [candidate.name, candidate]));
  const { payloadPath = [], versionPath, contextPath } = source;
  const where = formatPath(payloadPath);
  const aside = (
    record: TraceRecord,
    category: Category,
    cause: string,
    reason: string = cause,
    version?: string,
  ): SetAside => ({ category, cause, reason, version, record });

  const versionOf = (record: TraceRecord, payload: Json): Candidate | SetAside => {
    if (source.version !== undefined || versionPath) {
      const named = source.version ?? valueAt(record.value, versionPath ?? [], keepSpelling);
      const found = typeof named === 'string' || isNumeric(named) ? byName.get(String(named)) : undefined;
      if (found) return found;
      const reason = `${formatPath(versionPath ?? [])} is ${show(named, 40)}`;
      return aside(record, 'unknownVersion', named === undefined ? 'absent' : 'unlisted', reason);
    }
    const fitting = versionsFitting(candidates, payload);
    if (fitting.length === 1) return fitting[0] as Candidate;
    return aside(
      record,
      'unknownVersion',
      `the payload fits ${fitting.length === 0 ? "no version's schema" : list(fitting.map(({ name }) => name))}`,
    );
  };

  return (record) => {
    if (record.value === undefined) return aside(record, 'unreadable', record.unreadable ?? 'not JSON');
    const carried = source.format === undefined ? record.value : record.payload;
    let payload = valueAt(carried, payloadPath, keepSpelling);
    let text = wantsText && payload === record.value ? record.text : undefined;
    if (isAbsent(payload)) return aside(record, 'unreadable', `no payload at ${where}`);
    // Loggers that stringify a body that is already text wrap it twice.
    for (let wraps = 0; typeof payload === 'string' && wraps < 2; wraps++) {
      const inner = tryParseJson(payload, keepSpelling);
      if (inner === undefined && wraps === 0)
        return aside(record, 'unreadable', 'the payload is text that is not JSON');
      if (inner !== undefined) [text, payload] = [wantsText ? payload : undefined, inner];
    }
    const version = versionOf(record, payload);
    if ('category' in version) return version;
    const { name, validator, dual, embeds } = version;
    if (embeds) payload = opened(project, name, payload);
    const isDual = dual.isDual(payload);
    const unopened = embeds ? embeddedIssues(project, name, payload)[0] : undefined;
    const issue = unopened ?? validator?.issues(isDual ? dual.withoutOldSpellings(payload) : payload)[0];
    // A schema for a dual phase may require the old spellings.
    if (issue && (unopened || !(isDual && validator?.accepts(payload)))) {
      const place = formatPath(
        generalise(issue.code === 'undeclared-key' ? issue.location.slice(0, -1) : issue.location),
      );
      return {
        ...aside(record, 'invalid', `${name} ${issue.code} ${place}`, `as ${name}, ${issue.message}`, name),
        payload,
      };
    }
    const conflict = isDual
      ? dual.conflictsIn(payload).find(({ field }) => !field.conflict?.startsWith('prefer'))
      : undefined;
    if (conflict) return aside(record, 'conflicts', `${name} ${conflict.field.name}`, conflict.message, name);
    const recorded = contextPath && valueAt(record.value, contextPath, keepSpelling);
    const decoded = typeof recorded === 'string' ? tryParseJson(recorded, keepSpelling) : undefined;
    return {
      payload,
      context: isObject(decoded) ? decoded : (recorded ?? context),
      text: text !== undefined && /[\r\n\p{Cs}]/u.test(text) ? undefined : text,
      version: name,
      record,
    };
  };
}
