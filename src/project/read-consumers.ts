// Reads the `adapters` and `consumers` sections, finds the chain of adapters for each claim, and narrows a project to
// the consumers that `--consumer` names.

import type { Location } from '../base/json/path.js';
import { getOwn, isObject } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { suggestName } from '../base/problems/words.js';
import { getDualPhase } from './fields/dual.js';
import { indexOfVersion, type Migration } from './fields/field.js';
import type { MatrixFile } from './matrix-file.js';
import type { Adapter, Build, Cell, Consumer, Project } from './project.js';
import { dropIfNegative, type RawAdapter, type RawBuild, type RawConsumer, toList } from './raw.js';
import { DEFAULT_TIMEOUT_MS, readCode, readEntry, readSandbox } from './read-code.js';
import { readDelivery } from './read-delivery.js';
import { readModel } from './stored-files.js';

export function readAdapters(
  file: MatrixFile,
  raws: Record<string, RawAdapter> | undefined,
  versions: string[],
): Adapter[] {
  return file.entries(raws).map(([name, raw]) => {
    const at = ['adapters', name];
    const { from, to, timeoutMs = DEFAULT_TIMEOUT_MS } = raw;
    const lossy = dropIfNegative(raw.lossy);
    const adapter: RawAdapter = { ...raw, lossy };
    for (const end of ['from', 'to'] as const) file.checkName([...at, end], raw[end], versions, 'version');
    if (from === to) file.report([...at, 'to'], `${name} goes from ${from} to itself`, 'Name two different versions.');
    return {
      name,
      from,
      to,
      code: readCode(file, at, adapter, ['module', 'command', 'builtin']),
      timeoutMs,
      lossy,
      deployed: dropIfNegative(raw.deployed),
      sandbox: readSandbox(raw.sandbox),
    };
  });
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

/** The sections that consumers refer to. One that had mistakes is undefined, and is not checked against. */
export interface EarlierSections {
  migration: Migration;
  fieldsAreValid: boolean;
  versionsWithoutSchema: string[];
  adapters: Adapter[] | undefined;
}

function checkDualClaim(
  file: MatrixFile,
  at: Location,
  reads: string,
  version: string,
  earlier: EarlierSections,
): void {
  const { migration } = earlier;
  if (indexOfVersion(migration, reads) > indexOfVersion(migration, version)) {
    const message = `dual-field is for an older build on a newer version, and ${version} is older than ${reads}`;
    file.report(at, message, 'Claim direct, adapter, reject or cutover.');
    return;
  }
  if (!earlier.fieldsAreValid) return;
  const { aliases } = getDualPhase(migration, version, reads);
  if (aliases.length === 0) {
    const cure = `Declare a field whose path in ${reads} is free in ${version}, or claim adapter or cutover.`;
    file.report(at, `no field can be dual in ${version}`, cure);
  }
  for (const { field } of aliases.filter(({ field, now }) => now && !field.conflict)) {
    const cure = `Add "conflict: reject", prefer-old or prefer-new under fields.${field.name}.`;
    file.report(at, `dual-field needs a conflict policy for ${field.name}`, cure);
  }
}

function readCell(
  file: MatrixFile,
  at: Location,
  build: Build,
  raw: RawBuild,
  version: string,
  earlier: EarlierSections,
): Cell {
  const written = getOwn(raw.handles ?? {}, version);
  const claimAt = [...at, 'handles', version];
  const position = file.yaml.findPosition(written ? claimAt : at, 'key');
  const cell: Cell = { build: build.id, version, claim: written ?? 'undeclared', position };
  if (version === build.reads) {
    if (written && written !== 'direct') {
      file.report(claimAt, `${version} is the version that ${build.id} reads, so it is always direct`, 'Remove this.');
    }
    return { ...cell, claim: 'direct' };
  }
  if (written === 'dual-field') checkDualClaim(file, claimAt, build.reads, version, earlier);
  if (!earlier.adapters || (written !== 'adapter' && written !== 'cutover' && written !== 'reject')) return cell;
  const [route, secondRoute] = findShortestRoutes(earlier.adapters, version, build.reads);
  if (route && secondRoute) {
    const message = `two routes of adapters lead from ${version} to ${build.reads}: ${route.join(' > ')}, and ${secondRoute.join(' > ')}`;
    file.report(claimAt, message, 'Remove one, or add an adapter that goes there directly.');
  } else if (!route && written === 'adapter') {
    const cure = `Add one under adapters, such as { from: ${version}, to: ${build.reads}, builtin: true }.`;
    file.report(claimAt, `no adapter leads from ${version} to ${build.reads}`, cure);
  }
  return { ...cell, route };
}

function readBuild(
  file: MatrixFile,
  consumer: string,
  name: string,
  owner: RawConsumer,
  earlier: EarlierSections,
): Build {
  const at = ['consumers', consumer, 'builds', name];
  const raw = owner.builds?.[name] as RawBuild;
  const versions = earlier.migration.versions.map((version) => version.name);
  const { reads = name, ref, validate = false, timeoutMs = DEFAULT_TIMEOUT_MS } = raw;
  const bareCode = readCode(file, at, raw, owner.model ? ['render'] : ['module', 'command'], ref === undefined);
  const code = readDelivery(file, at, bareCode, raw, owner);
  const setup = ref === undefined ? undefined : (raw.setup ?? owner.setup);
  if (code.kind === 'model' && owner.model?.decide) {
    code.decide ??= readEntry(file, ['consumers', consumer, 'model', 'decide'], owner.model.decide, ref === undefined);
  }
  const labels = toList(raw.labels);
  // `state` and `reset` name a test database, which the build must be able to reach.
  const usesTestDatabase = code.kind === 'delivered' && Boolean(code.effects?.state ?? code.effects?.reset);
  const build: Build = {
    id: `${consumer}@${name}`,
    reads,
    code,
    timeoutMs,
    validate,
    ref,
    setup,
    labels,
    retired: dropIfNegative(raw.retired),
    sandbox: readSandbox(raw.sandbox ?? owner.sandbox ?? !usesTestDatabase),
    cells: [],
  };
  for (const [version] of file.entries(raw.handles)) {
    file.checkName([...at, 'handles', version], version, versions, 'version', 'key');
  }
  if (raw.reads === undefined && !versions.includes(name)) {
    const cure = `${suggestName(name, versions)} Or say which version it is written for, with reads.`;
    file.report(at, `there is no version named ${name}`, cure, 'key');
  } else if (file.checkName([...at, 'reads'], reads, versions, 'version')) {
    if (validate && earlier.versionsWithoutSchema.includes(reads)) {
      file.report(
        [...at, 'validate'],
        `${reads} has no schema to validate with`,
        `Give it one under versions.${reads}.`,
      );
    }
    build.cells = versions.map((version) => readCell(file, at, build, raw, version, earlier));
  }
  return build;
}

export function readConsumers(
  file: MatrixFile,
  raws: Record<string, RawConsumer> | undefined,
  earlier: EarlierSections,
): Consumer[] {
  return file.entries(raws).map(([name, raw]) => {
    const at = ['consumers', name];
    const { unresolvedWhen } = raw;
    if (isObject(unresolvedWhen) && Object.keys(unresolvedWhen).length === 0) {
      file.report(
        [...at, 'unresolvedWhen'],
        'an empty unresolvedWhen matches every reading',
        'Name a key and its value.',
      );
    }
    const ignore = toList(raw.ignore).flatMap((text, i) => {
      const path = file.readPath([...at, 'ignore', i], text);
      if (path?.length === 0) file.report([...at, 'ignore', i], 'ignoring $ leaves nothing to compare', 'Remove it.');
      return path ? [path] : [];
    });
    const builds = file.entries(raw.builds).map(([build]) => readBuild(file, name, build, raw, earlier));
    const refusesIn = raw.refusesIn === undefined ? undefined : file.readPath([...at, 'refusesIn'], raw.refusesIn);
    const tolerance = raw.tolerance === undefined ? undefined : Number(raw.tolerance);
    return {
      name,
      builds,
      unresolvedWhen,
      ignore,
      refusesIn,
      tolerance,
      model: raw.model && readModel(file, [...at, 'model'], raw.model),
    };
  });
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
