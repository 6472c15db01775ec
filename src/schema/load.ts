// Loads one schema from wherever users keep it: a file, a pointer, a part of a document, a module or a command.
import { resolve } from 'node:path';
import { decodeText, displayPath, parseJsonFile, readBytes } from '../base/files/read.js';
import type { Json } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { captureOutputSync } from '../base/process/capture.js';
import { Documents, formatSite, readOpenApiVersion, type Site } from './documents.js';
import { refuseIfNoSchema } from './keywords.js';
import { loadPart } from './load-document.js';
import { Normaliser, withImpliedType } from './normalise.js';
import type { Direction } from './parts.js';
import type { LoadedSchema } from './schema.js';
import { findToolList } from './tools.js';
import { fetchInputSchema } from './validator.js';

export interface SchemaOptions {
  /** Follow JSON Schema exactly: a root with `properties` and no `type` then also accepts non-objects. */
  literal?: boolean;
}

const MODULE = /\.[cm]?[jt]sx?$/;
const PRINT_TIMEOUT_MS = 60_000;

/** The direction of the request or response that a pointer leads into. Undefined if it leads into neither. */
function findDirection({ openapi, pointer }: Site): Direction | undefined {
  const [beforeSchema = ''] = openapi ? pointer.split(/\/(?:schemas?|definitions)(?:\/|$)/) : [];
  const isResponse = /\/responses\//.test(beforeSchema);
  if (!isResponse && !/\/(requestBody|requestBodies|parameters)\//.test(beforeSchema)) return undefined;
  const serviceIsCaller = /^\/webhooks\/|\/callbacks\//.test(beforeSchema);
  return isResponse === serviceIsCaller ? 'in' : 'out';
}

function loadSite(entry: Site, name: string, { literal }: SchemaOptions): Required<LoadedSchema> {
  if (readOpenApiVersion(entry.value)) {
    const hint = 'Name a part or point at a schema: "api.yaml#GET /orders 200", api.yaml#/components/schemas/Quote.';
    throw new FourcellError('invalid-schema', `${name} is a whole OpenAPI document, not a schema`, hint);
  }
  const normaliser = new Normaliser(findDirection(entry));
  const { defs, warnings, written } = normaliser;
  const root = normaliser.add(entry);
  const bundle = { name, root: literal ? root : withImpliedType(root, defs), defs };
  refuseIfNoSchema(entry, { ...bundle, root });
  const { documents } = entry;
  return { bundle, files: documents.files, warnings: [...documents.warnings, ...warnings], result: [...written] };
}

/** Loads a schema that is already in memory. References to files are relative to `name`. */
export function loadSchemaFromValue(value: Json, name: string, options: SchemaOptions = {}): LoadedSchema {
  return loadSite(new Documents().add(resolve(name), value), name, options);
}

function loadStandard(file: string, exported: string, options: SchemaOptions): LoadedSchema {
  // This gives the usual error for a file that is missing or unreadable.
  readBytes(file);
  const standard = { file, member: exported === '' ? [] : exported.split('.') };
  const name = exported === '' ? displayPath(file) : `${displayPath(file)}#${exported}`;
  const { bundle, ...loaded } = loadSite(new Documents().add(file, fetchInputSchema(standard)), name, options);
  return { ...loaded, bundle: { ...bundle, standard: { ...standard, root: bundle.root } }, files: [file] };
}

/** Loads `file`, `file#/a/pointer`, `file#the name of a part` or `module.ts#Export`. */
export function loadSchema(reference: string, base: string = process.cwd(), options: SchemaOptions = {}): LoadedSchema {
  const at = reference.indexOf('#');
  const file = resolve(base, at < 0 ? reference : reference.slice(0, at));
  const fragment = at < 0 ? '' : reference.slice(at + 1);
  if (MODULE.test(file)) return loadStandard(file, fragment, options);
  const documents = new Documents();
  // The name of a part has a space, which no anchor has.
  const isAnchor = (): boolean =>
    !fragment.includes(' ') && Boolean(documents.findAnchor(documents.open(file), fragment));
  const part = /^[^/%]/.test(fragment) && !isAnchor() && loadPart(file, fragment);
  if (part) return part;
  const root = documents.open(file);
  const entry = at < 0 ? root : documents.follow(`#${fragment}`, root);
  if (entry === root && findToolList([root.value as Json], file)?.tools.length) {
    const hint = 'Name a part, as in "tools.json#get_quote output", or check calls with verify --tools.';
    throw new FourcellError('invalid-schema', `${displayPath(file)} is a list of tools, not a schema`, hint);
  }
  const { result: _result, ...loaded } = loadSite(entry, formatSite(entry), options);
  return loaded;
}

/** Loads the schema that a program prints. Its references to files are relative to `dir`, where it runs. */
export function loadPrintedSchema(argv: string[], dir: string, name: string): LoadedSchema {
  const output = captureOutputSync({ name: `the command for ${name}`, argv, dir, timeoutMs: PRINT_TIMEOUT_MS });
  const source = `the output of the command for ${name}`;
  const value = parseJsonFile(decodeText(output, source), source);
  return loadSite(new Documents().add(resolve(dir, name.replace(/[/\\]/g, ' ')), value), name, {});
}
