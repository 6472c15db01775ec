// Computes the hash by which reports identify a version's schema.

import { resolve } from 'node:path';
import { readText } from '../files/read.js';
import { sha256 } from '../files/sha256.js';
import { getOwn } from '../json/value.js';
import type { Project } from '../project/project.js';

/** The SHA-256 of a text file as UTF-8 with LF line endings, so that how it was saved does not count. */
export function hashText(text: string): string {
  return sha256(text.replace(/\r\n?/g, '\n'));
}

/** Hashes a version's schema file, together with any files that it refers to. A computed schema already has a hash. */
export function hashVersionSchema(project: Project, version: string): string | null {
  const pin = project.versions.find(({ name }) => name === version)?.schema?.pin;
  if (pin) return pin.hash;
  const hashes = (getOwn(project.schemaFiles, version) ?? []).map((file) =>
    hashText(readText(resolve(project.dir, file))),
  );
  return hashes.length > 1 ? sha256(hashes.join('\n')) : (hashes[0] ?? null);
}
