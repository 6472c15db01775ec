// Reads the `adapters` section, and finds chains of adapters between versions.

import type { MatrixFile } from './matrix-file.js';
import type { Adapter } from './project.js';
import { dropIfNegative, type RawAdapter } from './raw.js';
import { DEFAULT_TIMEOUT_MS, readCode, readSandbox } from './read-code.js';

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
export function findShortestRoutes(adapters: readonly Adapter[], from: string, to: string): string[][] {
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
