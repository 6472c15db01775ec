// Decides what becomes of each record: it finds the payload, its version and its context, or else the reason why the
// record must be set aside. It also turns a trace source into options for the reader of traces.

import { findMatches } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { formatPath, indexesToWildcards, isWildcard } from '../../base/json/path.js';
import { show, tryParseJson } from '../../base/json/text.js';
import { isNumeric, isObject, type Json } from '../../base/json/value.js';
import { formatList } from '../../base/problems/words.js';
import type { RecordPlace } from '../../engine/evidence/finding.js';
import { type Alias, type DualPhase, getDualPhase } from '../../project/fields/dual.js';
import { embeddedIssues, hasEmbedded, openEmbedded } from '../../project/fields/embedded.js';
import { isPresent } from '../../project/fields/read.js';
import { isAbsent } from '../../project/fields/stored.js';
import { defaultContext, listCodes, type Project, type TraceSource } from '../../project/project.js';
import { getCapabilities } from '../../runners/kinds.js';
import type { RunnerInput } from '../../runners/runner.js';
import type { Issue } from '../../schema/issues.js';
import { findSchemasAt } from '../../schema/lookup.js';
import type { SchemaBundle } from '../../schema/schema.js';
import { getValidator, type Validator } from '../../schema/validator.js';
import type { Selection, TraceRecord } from '../../traces/piece.js';
import { findValueAtPath } from '../../traces/records.js';
import { dropQuotedValues } from '../../traces/redact.js';
import type { Category } from './ledger.js';

/** Whether some build or adapter gets the payload as text, and so can tell `1.50` from `1.5`. */
function anyCodeTakesText(project: Project): boolean {
  return listCodes(project).some((code) => getCapabilities(code).takesText);
}

/** Turns a trace source of the matrix file into the options of the traces' reader. */
export function makeSelection(
  project: Project,
  { recordsPath, format, tool, url, versionPath }: TraceSource,
): Selection {
  // A version named 1.10 may be recorded as a number, which must not become 1.1.
  const hasDecimalName = versionPath !== undefined && project.versions.some(({ name }) => /^\d+\.\d+$/.test(name));
  return { recordsPath, format, tool, url, keepNumberText: hasDecimalName || anyCodeTakesText(project) };
}

/** A record that can be replayed. */
export interface Replayable extends RunnerInput {
  version: string;
  record: TraceRecord;
}

/** A record that cannot be replayed. Records with the same `cause` are reported together, by the first one's `reason`. */
export interface SetAside {
  category: Category;
  cause: string;
  reason: string;
  version?: string;
  record: TraceRecord;
}

export function locateRecord(file: string, { record: { line, path } }: Replayable | SetAside): RecordPlace {
  return { file, line, path };
}

/** What is needed to check payloads of one version. */
interface VersionRules {
  name: string;
  schema: SchemaBundle | undefined;
  validator: Validator | undefined;
  dual: DualPhase;
  hasEmbeddedJson: boolean;
}

/** Line breaks and lone surrogates. A text that has one cannot be sent to a program as one line. */
const UNSENDABLE = /[\r\n\p{Cs}]/u;

export function matchesWhere({ where }: TraceSource, record: Json): boolean {
  return where.every(({ path, values }) => {
    const found = path.some(isWildcard)
      ? findMatches(record, path).map(({ value }) => value)
      : [findValueAtPath(record, path)];
    return found.some((value) => values.some((wanted) => equal(wanted, value)));
  });
}

function setAside(record: TraceRecord, category: Category, cause: string, reason: string = cause): SetAside {
  return { category, cause, reason, record };
}

/**
 * The versions that a payload may have, where its record names none. A payload with a field under both its legacy key
 * and its new key has the newer version. Any other payload has a version whose schema accepts it.
 */
function findPossibleVersions(project: Project, versions: VersionRules[], recorded: Json): VersionRules[] {
  if (versions.length === 1) return versions;
  const candidates = versions.flatMap((version) => {
    const payload = openEmbedded(project, version.name, recorded);
    if (embeddedIssues(project, version.name, payload).length > 0) return [];
    const dualFields = version.dual.aliases.filter(
      ({ old, current }) => current && isPresent(payload, old) && isPresent(payload, current),
    );
    return [{ version, payload, dualFields }];
  });
  const duals = candidates.filter(({ dualFields }) => dualFields.length > 0);
  const validDuals = duals.filter(
    ({ version: { validator, dual }, payload }) =>
      !validator || validator.accepts(dual.removeLegacyKeys(payload)) || validator.accepts(payload),
  );
  if (validDuals.length > 0) return validDuals.map(({ version }) => version);

  // A dual payload whose new key has a bad value may still fit an open old schema. It must not pass as an old payload,
  // unless the old schema declares that key too.
  const accepting = candidates.filter(({ version, payload }) => version.validator?.accepts(payload));
  const isDeclared = ({ current }: Alias): boolean =>
    accepting.some(
      ({ version: { schema } }) => schema && current && findSchemasAt(schema, current.path, 'possible').length > 0,
    );
  const brokenDuals = duals.filter(({ dualFields }) => !dualFields.every(isDeclared));
  return (brokenDuals.length > 0 ? brokenDuals : accepting).map(({ version }) => version);
}

function findIssue(project: Project, version: VersionRules, payload: Json, isDual: boolean): Issue | undefined {
  const { name, validator, dual, hasEmbeddedJson } = version;
  const embeddedIssue = hasEmbeddedJson ? embeddedIssues(project, name, payload)[0] : undefined;
  if (embeddedIssue) return embeddedIssue;
  const issue = validator?.issues(isDual ? dual.removeLegacyKeys(payload) : payload)[0];
  // A schema that was written for the dual phase may require the legacy keys.
  return issue && isDual && validator?.accepts(payload) ? undefined : issue;
}

/** Sets a record aside if its payload fails the schema, or if its legacy keys disagree with the new ones. */
function checkPayload(
  project: Project,
  version: VersionRules,
  payload: Json,
  record: TraceRecord,
): SetAside | undefined {
  const { name, dual } = version;
  const isDual = dual.hasLegacyKeys(payload);
  const issue = findIssue(project, version, payload, isDual);
  if (issue) {
    // An undeclared key may be data, and would make each record a cause of its own.
    const location = issue.code === 'undeclared-key' ? issue.location.slice(0, -1) : issue.location;
    const cause = `${name} ${issue.code} ${formatPath(indexesToWildcards(location))}`;
    const reason = `as ${name}, ${dropQuotedValues(issue.message, payload)}`;
    return { category: 'invalid', cause, reason, version: name, record };
  }
  if (!isDual) return undefined;
  const conflict = dual.findConflicts(payload).find(({ field }) => !field.conflict?.startsWith('prefer'));
  if (!conflict) return undefined;
  const cause = `${name} ${conflict.field.name}`;
  return { category: 'conflicts', cause, reason: conflict.message, version: name, record };
}

/** Classifies the records of one source. */
export class Classifier {
  readonly selection: Selection;
  private readonly versions: VersionRules[];
  private readonly defaultContext: Json;
  /** Whether each payload keeps the text that was recorded, for builds that take text. */
  private readonly keepsText: boolean;

  constructor(
    readonly project: Project,
    readonly source: TraceSource,
  ) {
    this.selection = makeSelection(project, source);
    this.defaultContext = source.context ?? defaultContext(project);
    this.keepsText = anyCodeTakesText(project);
    this.versions = project.versions.map(({ name, schema }) => ({
      name,
      schema,
      validator: schema && getValidator(schema),
      dual: getDualPhase(project, name),
      hasEmbeddedJson: hasEmbedded(project, name),
    }));
  }

  classify(record: TraceRecord): Replayable | SetAside {
    const found = this.findPayload(record);
    if (typeof found === 'string') return setAside(record, 'unreadable', found);
    const version = this.findVersion(record, found.payload);
    if ('category' in version) return version;
    const payload = version.hasEmbeddedJson ? openEmbedded(this.project, version.name, found.payload) : found.payload;
    const fault = checkPayload(this.project, version, payload, record);
    if (fault) return fault;
    const text = this.keepsText && found.text !== undefined && !UNSENDABLE.test(found.text) ? found.text : undefined;
    return { payload, context: this.findContext(record), text, version: version.name, record };
  }

  /** A record's payload, with its text if the record has that by itself. Failing that, the reason why there is none. */
  findPayload(record: TraceRecord): Pick<RunnerInput, 'payload' | 'text'> | string {
    if (record.value === undefined) return record.unreadable ?? 'not JSON';
    const { format, payloadPath = [] } = this.source;
    const { keepNumberText } = this.selection;
    const payload = findValueAtPath(format === undefined ? record.value : record.payload, payloadPath, keepNumberText);
    if (isAbsent(payload)) return `no payload at ${formatPath(payloadPath)}`;
    if (typeof payload !== 'string') return { payload, text: payload === record.value ? record.text : undefined };
    // A payload may be JSON in a string. A logger that stringifies a body which is already text wraps it twice.
    const inner = tryParseJson(payload, keepNumberText);
    if (inner === undefined) return 'the payload is text that is not JSON';
    const innermost = typeof inner === 'string' ? tryParseJson(inner, keepNumberText) : undefined;
    return innermost === undefined ? { payload: inner, text: payload } : { payload: innermost, text: inner as string };
  }

  findContext(record: TraceRecord): Json {
    const { contextPath } = this.source;
    const { keepNumberText } = this.selection;
    const recorded = contextPath && findValueAtPath(record.value, contextPath, keepNumberText);
    const decoded = typeof recorded === 'string' ? tryParseJson(recorded, keepNumberText) : undefined;
    return isObject(decoded) ? decoded : (recorded ?? this.defaultContext);
  }

  private findVersion(record: TraceRecord, payload: Json): VersionRules | SetAside {
    const { version: fixedName, versionPath } = this.source;
    if (fixedName !== undefined || versionPath) {
      const name = fixedName ?? findValueAtPath(record.value, versionPath ?? [], this.selection.keepNumberText);
      const text = isNumeric(name) ? String(name) : name;
      const version = this.versions.find((candidate) => candidate.name === text);
      if (version) return version;
      const reason = `${formatPath(versionPath ?? [])} is ${dropQuotedValues(show(name, 40), name ?? null)}`;
      return setAside(record, 'unknownVersion', name === undefined ? 'absent' : 'unlisted', reason);
    }
    const possible = findPossibleVersions(this.project, this.versions, payload);
    if (possible.length === 1) return possible[0] as VersionRules;
    const names = possible.length === 0 ? "no version's schema" : formatList(possible.map(({ name }) => name));
    return setAside(record, 'unknownVersion', `the payload fits ${names}`);
  }
}
