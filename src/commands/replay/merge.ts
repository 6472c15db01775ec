// Hashes what decides a replay's result, and adds up the answers of shards whose hashes agree: the `merge` command.

import { isAbsolute } from 'node:path';
import { displayPath, sha256 } from '../../base/files/read.js';
import { resolveCommit } from '../../base/git/git.js';
import { stringify } from '../../base/json/text.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatList } from '../../base/problems/words.js';
import { listPythonPath, readCodeFiles } from '../../project/code-files.js';
import { listBuilds, listCodes, listPossiblePaths, type Project } from '../../project/project.js';
import type { ReplayAnswer } from './answer.js';
import { concludeReplay } from './conclude.js';
import { addCounts, emptyCounts, type Ledger, readLedger } from './ledger.js';

/** An absolute path that is no script of the user's names an installed program, which may differ between machines. */
function isInstalledProgram(word: string): boolean {
  return isAbsolute(word) && (word.includes('node_modules') || !/\.(?:[cm]?[jt]sx?|py|sh|rb)$/.test(word));
}

/** Hashes the matrix file, its schemas and codecs, its builds and adapters, and the local files that those import. */
export function hashMatrix(project: Project): string {
  const dataFiles = project.files.filter(({ role }) => role === 'matrix' || role === 'schema').map(({ path }) => path);
  const codecFiles = project.fields.flatMap(({ at }) => Object.values(at).flatMap(({ codec }) => codec?.file ?? []));
  const codes = listCodes(project).filter(({ kind }) => kind !== 'model');
  const codeWords = codes.flatMap(listPossiblePaths).filter((word) => !isInstalledProgram(word));
  const schemas = project.versions.flatMap(({ schema }) => schema ?? []);
  // A Standard Schema's refinements are code, which its JSON Schema does not show.
  const schemaModules = schemas.flatMap(({ standard }) => standard?.file ?? []);
  const words = [...dataFiles, ...codecFiles, ...codeWords, ...schemaModules];
  const files = [...readCodeFiles(project.dir, words, codes.flatMap(listPythonPath))];
  const hashes = files.map(([, bytes]) => sha256(bytes.toString('latin1').replaceAll('\r\n', '\n')));
  return sha256([...hashes, ...schemas.flatMap(({ pin }) => pin?.hash ?? [])].join('\n'));
}

/**
 * Hashes the scenarios' payloads, which decide what is asked of each build, and the commits that builds with a `ref` run.
 * It is apart from `hashMatrix` because the first stored answers have only that one.
 */
export function hashScenariosAndRefs(project: Project): string {
  const commits = listBuilds(project).flatMap(({ ref }) => (ref === undefined ? [] : resolveCommit(project.dir, ref)));
  return sha256(stringify([project.scenarios.map(({ payloads }) => payloads), commits]));
}

interface Shard {
  name: string;
  ledger: Ledger;
  index: number;
  count: number;
}

/** Throws unless the sorted shards are exactly those of one replay. */
function checkShardsBelongTogether(shards: Shard[], first: Shard): void {
  const invalid = (message: string, hint: string): FourcellError => new FourcellError('invalid-file', message, hint);
  const expected = first.ledger.terms;
  for (const [i, { name, ledger, index, count }] of shards.entries()) {
    const { matrix, scenariosAndRefs, inputs } = ledger.terms;
    if (matrix !== expected.matrix || scenariosAndRefs !== expected.scenariosAndRefs) {
      const hint = 'Run every shard with the same matrix file, schemas, scenarios and code.';
      throw invalid(`${name} is from another matrix than ${first.name}`, hint);
    }
    if (count !== first.count) {
      const message = `${name} is one of ${count} shards, and ${first.name} one of ${first.count}`;
      throw invalid(message, 'Merge the shards of one run.');
    }
    if (inputs !== expected.inputs) {
      const hint = 'Give every shard the same files, and let none grow meanwhile.';
      throw invalid(`${name} divided other inputs than ${first.name}`, hint);
    }
    const previous = shards[i - 1];
    if (previous?.index === index) {
      throw invalid(`shard ${index}/${count} is repeated: ${previous.name} and ${name}`, 'Give each shard once.');
    }
  }
  const present = new Set(shards.map(({ index }) => index));
  const missing = Array.from({ length: first.count }, (_, i) => i + 1).filter((index) => !present.has(index));
  if (missing.length === 0) return;
  const names = missing.map((index) => `${index}/${first.count}`);
  const hint = 'A replay with a shard missing proves nothing. Run it, and merge again.';
  throw invalid(`missing shard${missing.length > 1 ? 's' : ''}: ${formatList(names)}`, hint);
}

export function mergeShards(files: readonly string[], now: number): ReplayAnswer {
  const shards = files
    .map((file): Shard => {
      const ledger = readLedger(file);
      return { name: displayPath(file), ledger, ...(ledger.shard ?? { index: 1, count: 1 }) };
    })
    .sort((a, b) => a.index - b.index);
  const first = shards[0] as Shard;
  checkShardsBelongTogether(shards, first);
  const { terms } = first.ledger;
  const counts = emptyCounts(terms.sources.length, terms.cells.length, terms.builds.length);
  for (const { ledger } of shards) addCounts(counts, ledger.counts);
  return concludeReplay({ format: 1, terms, counts, shard: null }, 'merge', now);
}
