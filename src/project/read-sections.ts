// Reads the three sections of a matrix file that nothing else in it refers to: `waivers`, `traces` and `producers`.

import type { Path } from '../base/json/path.js';
import { readPaths, type Written } from './matrix-file.js';
import type { Producer, Scenario, TraceSource, Waiver } from './project.js';
import { type RawProducer, type RawSource, type RawWaiver, toList } from './raw.js';
import { DEFAULT_TIMEOUT_MS } from './read-code.js';
import { parseTime } from './time.js';

type NameKind = 'build' | 'version' | 'field' | 'scenario';

/** The names that the other sections declare. They are undefined for a section that could not be read. */
export interface KnownNames extends Record<NameKind, string[] | undefined> {
  /** For each scenario that has globs, the names of its examples. */
  folders: Map<string, string[]>;
}

function readPercentage(written: Written<unknown>): number | undefined {
  const text = String(written.value);
  const percent = /^\d+(\.\d+)?%$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  if (percent <= 100) return percent;
  return written.report(`${text} is not a share of the payloads`, 'Write a percentage up to 100%, such as 3%.');
}

export function readWaiver(waiver: Written<RawWaiver>, known: KnownNames): Waiver {
  const readNames = (kind: NameKind): string[] | undefined => {
    for (const name of waiver.items(kind)) name.checkName(known[kind], kind);
    return waiver.find(kind) && toList(waiver.value[kind]);
  };
  const { fixture, outcome, cause, only, reason, until } = waiver.value;
  if (until !== undefined && parseTime(until) === undefined)
    waiver.at('until').report(`${until} is not a date`, 'Write it as 2027-01-31.');
  if (reason.trim() === '') waiver.at('reason').report('a waiver needs a reason', 'Say why it is accepted.');
  const atMost = waiver.find('atMost');
  return {
    build: readNames('build') ?? [],
    version: readNames('version'),
    field: readNames('field'),
    scenario: readNames('scenario')?.flatMap((name) => known.folders.get(name) ?? name),
    fixture: toList(fixture),
    outcome: outcome && toList(outcome),
    path: waiver.find('path') && readPaths(waiver.items('path')),
    except: waiver.find('except') && readPaths(waiver.items('except')),
    cause: cause ? toList(cause) : undefined,
    atMost: atMost && readPercentage(atMost),
    only,
    reason,
    until,
    position: waiver.findPosition('value'),
  };
}

const EXCLUSIVE_KEYS = [
  ['files', 'command'],
  ['version', 'versionPath'],
  ['context', 'contextPath'],
] as const;

/** Reads where recorded traffic is, and where each record has its payload, caller and time. */
export function readTraceSource(source: Written<RawSource>, known: KnownNames): TraceSource {
  const name = source.key;
  const { files, format, tool, url, consumerPath, ignoreLabels, tolerate = {}, trafficOnly = false } = source.value;
  for (const [one, other] of EXCLUSIVE_KEYS) {
    if (source.find(one)) source.find(other)?.reportKey(`${name} has both ${one} and ${other}`, 'Keep one of them.');
  }
  source.find('version')?.checkName(known.version, 'version');
  if (tool && (!format || format === 'har'))
    source.at('tool').reportKey('tool needs a format that has tools', 'Add format: openai, anthropic, mcp or otlp.');
  if (url && format !== 'har') source.at('url').reportKey('url only goes with har', 'Add format: har.');
  // A record made from an OTLP span always has `caller` and `time`.
  const isSpan = format === 'otlp';
  if (trafficOnly && !consumerPath && !isSpan)
    source.reportKey(`${name} is trafficOnly but does not say who called`, 'Add consumerPath and timePath.');
  const readOnePath = (key: 'payloadPath' | 'versionPath' | 'timePath' | 'contextPath'): Path | undefined =>
    source.find(key)?.readPath('one value');
  return {
    ...source.value,
    name,
    tolerate,
    trafficOnly,
    where: source.entries('where').map((test) => ({
      path: test.withValue(test.key).readPath() ?? [],
      values: [test.value].flat(),
    })),
    files: toList(files),
    tool: tool ? toList(tool) : undefined,
    url: url ? toList(url) : undefined,
    recordsPath: source.find('recordsPath')?.readPath(),
    payloadPath: readOnePath('payloadPath'),
    versionPath: readOnePath('versionPath'),
    consumerPaths: isSpan && !consumerPath ? [['caller']] : readPaths(source.items('consumerPath'), 'one value'),
    ignoreLabels: toList(ignoreLabels),
    timePath: readOnePath('timePath') ?? (isSpan ? ['time'] : undefined),
    contextPath: readOnePath('contextPath'),
    redact: readPaths(source.items('redact')),
  };
}

export function readProducer(producer: Written<RawProducer>, known: KnownNames, all: Scenario[]): Producer {
  const { command, emits, scenario, dual = false, timeoutMs = DEFAULT_TIMEOUT_MS } = producer.value;
  producer.at('emits').checkName(known.version, 'version');
  producer.find('scenario')?.checkName(known.scenario, 'scenario');
  const names = scenario === undefined ? [] : (known.folders.get(scenario) ?? [scenario]);
  const scenarios = all.filter(({ name }) => names.includes(name));
  return { name: producer.key, command, emits, scenarios, dual, timeoutMs, position: producer.findPosition() };
}
