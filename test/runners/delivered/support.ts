import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { folder, ROOT } from '../../support/folder.js';
import { checksOf } from '../../support/run.js';

export const HOOK = { request: 'POST /hook' };

/** A scratch folder whose code can import the frameworks. */
export function withPackages(files) {
  const place = folder(files);
  symlinkSync(join(ROOT, 'node_modules'), place.path('node_modules'), 'junction');
  return place;
}

/** For each consumer of `single`, what came of one fixture: its reading, or else its outcome and message. */
export function resultsOf(answer, fixture) {
  const entries = answer.cells.map(({ build }) => {
    const [{ outcome, actual, message }] = checksOf(answer, build, 'v1', fixture);
    return [build.split('@')[0], actual === undefined || outcome === 'error' ? `${outcome}: ${message}` : actual];
  });
  return Object.fromEntries(entries);
}

export const each = (consumers, value) => Object.fromEntries(Object.keys(consumers).map((name) => [name, value]));

/** A server on loopback that stands for a real one, and counts the connections that reach it. */
export async function realServer() {
  const server = createServer((_, response) => response.end('{}')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const real = { port: server.address().port, connections: 0 };
  server.on('connection', () => real.connections++);
  return real;
}

/** A process that has died but that nobody has collected counts as gone. */
export const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());
