// Reads the `adapters` and `consumers` sections, finds the chain of adapters for each claim, and narrows a project to
// the consumers that `--consumer` names.

import { isObject } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { suggestName } from '../base/problems/words.js';
import type { SandboxPolicy } from '../base/process/sandbox.js';
import { getDualPhase } from './fields/dual.js';
import { indexOfVersion, type Migration } from './fields/field.js';
import { readPaths, type Written } from './matrix-file.js';
import type { Adapter, Build, Cell, Consumer, Project } from './project.js';
import { dropIfNegative, type RawAdapter, type RawBuild, type RawConsumer, type RawSandbox, toList } from './raw.js';
import { DEFAULT_TIMEOUT_MS, readCode, readEntry } from './read-code.js';
import { readDelivery } from './read-delivery.js';
import { readModel } from './stored-files.js';

function readSandbox(raw: RawSandbox | undefined): SandboxPolicy | undefined {
  if (typeof raw === 'object') return { write: toList(raw.write) };
  return raw === false ? false : undefined;
}

export function readAdapter(adapter: Written<RawAdapter>, versions: string[]): Adapter {
  const name = adapter.key;
  const { from, to, builtin, deployed, sandbox, timeoutMs = DEFAULT_TIMEOUT_MS } = adapter.value;
  adapter.at('from').checkName(versions, 'version');
  adapter.at('to').checkName(versions, 'version');
  if (from === to) adapter.at('to').report(`${name} goes from ${from} to itself`, 'Name two different versions.');
  const code = readCode(adapter, ['module', 'command', 'builtin']);
  const lossy = dropIfNegative(adapter.value.lossy);
  return {
    name,
    from,
    to,
    code: builtin ? { kind: 'builtin', from, to, lossy } : code,
    timeoutMs,
    lossy,
    deployed: dropIfNegative(deployed),
    sandbox: readSandbox(sandbox),
  };
}

/** The shortest chains of adapters between two versions, as lists of names. Of chains that tie, two are kept. */
function findShortestRoutes(adapters: readonly Adapter[], from: string, to: string): string[][] {
  const routesByVersion = new Map<string, string[][]>([[from, [[]]]]);
  let frontier = [from];
  while (frontier.length > 0 && !routesByVersion.has(to)) {
    const next = new Map<string, string[][]>();
    for (const adapter of adapters.filter((a) => frontier.includes(a.from) && !routesByVersion.has(a.to))) {
      const longer = (routesByVersion.get(adapter.from) ?? []).map((route) => [...route, adapter.name]);
      next.set(adapter.to, [...(next.get(adapter.to) ?? []), ...longer].slice(0, 2));
    }
    for (const [version, routes] of next) routesByVersion.set(version, routes);
    frontier = [...next.keys()];
  }
  return routesByVersion.get(to) ?? [];
}

/** The sections that consumers refer to. One that has mistakes is not checked against. */
export interface EarlierSections {
  migration: Migration;
  fieldsAreValid: boolean;
  /** Undefined if they have mistakes. */
  adapters: Adapter[] | undefined;
}

function checkDualClaim(claim: Written<unknown>, reads: string, { migration, fieldsAreValid }: EarlierSections): void {
  const version = claim.key;
  if (indexOfVersion(migration, reads) > indexOfVersion(migration, version)) {
    const message = `dual-field is for an older build on a newer version, and ${version} is older than ${reads}`;
    claim.report(message, 'Claim direct, adapter, reject or cutover.');
    return;
  }
  if (!fieldsAreValid) return;
  const { aliases } = getDualPhase(migration, version, reads);
  if (aliases.length === 0) {
    const hint = `Declare a field whose path in ${reads} is free in ${version}, or claim adapter or cutover.`;
    claim.report(`no field can be dual in ${version}`, hint);
  }
  for (const { field } of aliases.filter(({ field, current }) => current && !field.conflict)) {
    const hint = `Add "conflict: reject", prefer-old or prefer-new under fields.${field.name}.`;
    claim.report(`dual-field needs a conflict policy for ${field.name}`, hint);
  }
}

/** The chain of adapters from a claim's version to the version that the build reads. */
function findRoute(claim: Written<string>, reads: string, adapters: Adapter[]): string[] | undefined {
  const version = claim.key;
  const [route, secondRoute] = findShortestRoutes(adapters, version, reads);
  if (route && secondRoute) {
    const message = `two routes of adapters lead from ${version} to ${reads}: ${route.join(' > ')}, and ${secondRoute.join(' > ')}`;
    claim.report(message, 'Remove one, or add an adapter that goes there directly.');
  } else if (!route && claim.value === 'adapter') {
    const hint = `Add one under adapters, such as { from: ${version}, to: ${reads}, builtin: true }.`;
    claim.report(`no adapter leads from ${version} to ${reads}`, hint);
  }
  return route;
}

function readCell(build: Written<RawBuild>, id: string, version: string, earlier: EarlierSections): Cell {
  const { reads = build.key } = build.value;
  const claim = build.at('handles').find(version);
  const position = (claim ?? build).findPosition();
  const cell: Cell = { build: id, version, claim: claim?.value ?? 'undeclared', position };
  if (version === reads) {
    if (claim && claim.value !== 'direct')
      claim.report(`${version} is the version that ${id} reads, so it is always direct`, 'Remove this.');
    cell.claim = 'direct';
  } else if (claim?.value === 'dual-field') checkDualClaim(claim, reads, earlier);
  else if (claim && claim.value !== 'direct' && earlier.adapters)
    cell.route = findRoute(claim, reads, earlier.adapters);
  return cell;
}

/** A build's cell for each version. It has none if the version that it reads is unknown. */
function readCells(build: Written<RawBuild>, id: string, earlier: EarlierSections): Cell[] {
  const versions = earlier.migration.versions.map(({ name }) => name);
  const { reads = build.key, validate } = build.value;
  for (const claim of build.entries('handles')) claim.checkName(versions, 'version', 'key');
  if (!versions.includes(reads)) {
    const hint = `${suggestName(reads, versions)} Or say which version it is written for, with reads.`;
    if (build.find('reads')) build.at('reads').checkName(versions, 'version');
    else build.reportKey(`there is no version named ${reads}`, hint);
    return [];
  }
  if (validate && !build.file.at('versions', reads, 'schema').value)
    build.at('validate').report(`${reads} has no schema to validate with`, `Give it one under versions.${reads}.`);
  return versions.map((version) => readCell(build, id, version, earlier));
}

function readBuild(build: Written<RawBuild>, consumer: Written<RawConsumer>, earlier: EarlierSections): Build {
  const id = `${consumer.key}@${build.key}`;
  const { reads = build.key, ref, validate = false, timeoutMs = DEFAULT_TIMEOUT_MS, labels, retired } = build.value;
  const { model, interpreter, setup, sandbox } = { ...consumer.value, ...build.value };
  const bareCode = readCode(build, model ? ['render'] : ['module', 'command'], interpreter);
  if (bareCode.kind !== 'python')
    build.find('interpreter')?.reportKey('interpreter only goes with a Python module', 'Remove interpreter.');
  if (ref === undefined)
    build.find('setup')?.reportKey('setup only goes with ref', "Remove setup: today's code has today's dependencies.");
  const code = readDelivery(bareCode, build, consumer);
  const decide = consumer.at('model').find('decide');
  if (code.kind === 'model' && decide) code.decide ??= readEntry(decide, ref === undefined);
  // `state` and `reset` name a test database, which the build must be able to reach.
  const usesTestDatabase = code.kind === 'delivered' && Boolean(code.effects?.state ?? code.effects?.reset);
  return {
    id,
    reads,
    code,
    timeoutMs,
    validate,
    ref,
    setup: ref === undefined ? undefined : setup,
    labels: toList(labels),
    retired: dropIfNegative(retired),
    sandbox: readSandbox(sandbox ?? !usesTestDatabase),
    cells: readCells(build, id, earlier),
  };
}

/** Reads the keys that say how a consumer's readings are compared. */
export function readComparison(consumer: Written<Omit<RawConsumer, 'builds'>>): Omit<Consumer, 'name' | 'builds'> {
  const { unresolvedWhen, tolerance } = consumer.value;
  if (isObject(unresolvedWhen) && Object.keys(unresolvedWhen).length === 0)
    consumer.at('unresolvedWhen').report('an empty unresolvedWhen matches every reading', 'Name a key and its value.');
  for (const path of consumer.items('ignore')) {
    if (path.value === '$') path.report('ignoring $ leaves nothing to compare', 'Remove it.');
  }
  return {
    unresolvedWhen,
    ignore: readPaths(consumer.items('ignore')),
    refusesIn: consumer.find('refusesIn')?.readPath(),
    tolerance: tolerance === undefined ? undefined : Number(tolerance),
  };
}

export function readConsumer(consumer: Written<RawConsumer>, earlier: EarlierSections): Consumer {
  const model = consumer.find('model');
  return {
    name: consumer.key,
    builds: consumer.entries('builds').map((build) => readBuild(build, consumer, earlier)),
    ...readComparison(consumer),
    model: model && readModel(model),
  };
}

/** The names of the consumers that `names` leaves out, or undefined if there is none. Throws if a name is unknown. */
export function listConsumersLeftOut(
  { file, consumers }: { file: string; consumers: readonly { name: string }[] },
  names: readonly string[],
): string[] | undefined {
  const knownNames = consumers.map(({ name }) => name);
  const unknown = names.find((name) => !knownNames.includes(name));
  if (unknown !== undefined) {
    const message = `${file || 'the command line'} has no consumer named ${unknown}`;
    throw new FourcellError('usage', message, suggestName(unknown, knownNames));
  }
  const others = knownNames.filter((name) => !names.includes(name));
  return others.length > 0 ? others : undefined;
}

/** The project without the other consumers, and without what is only about them. */
export function selectConsumers(project: Project, names: readonly string[]): Project {
  if (!listConsumersLeftOut(project, names)) return project;
  const others = project.consumers.filter(({ name }) => !names.includes(name));
  const otherBuilds = others.flatMap(({ builds }) => builds);
  const isLeftOut = (build: string): boolean => otherBuilds.some(({ id }) => id === build);
  const otherLabels = otherBuilds.flatMap(({ id, labels }) => [id, ...labels]);
  return {
    ...project,
    consumers: project.consumers.filter(({ name }) => names.includes(name)),
    consumersLeftOut: others.map(({ name }) => name),
    saved: project.saved.filter(({ build }) => !isLeftOut(build)),
    waivers: project.waivers.map((waiver) => ({ ...waiver, namesBuildLeftOut: waiver.build.some(isLeftOut) })),
    // The calls of the others must not be taken for calls of an unknown build.
    traces: project.traces.map((source) => ({ ...source, ignoreLabels: [...source.ignoreLabels, ...otherLabels] })),
    // The others may use any recording, so none can be reported as unused.
    files: project.files.filter(({ role }) => role !== 'recording'),
  };
}
