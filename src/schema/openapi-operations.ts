// Lists the operations of an OpenAPI document, with its webhooks and callbacks, and splits each into parts.
import { getChild } from '../json/access.js';
import { isObject } from '../json/value.js';
import { compareText } from '../problems/words.js';
import type { Direction } from './document-part.js';
import { childSite, childSites, type Documents, type Site } from './documents.js';
import { makeEnvelopeSchema } from './envelope.js';
import { type Message, type OperationSites, readRequest, readResponse, resolveObject } from './openapi-message.js';
import type { RawOperation, RawPart } from './written-part.js';

const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query'];

type Names = Pick<RawOperation, 'name' | 'key'>;

const opposite = (direction: Direction): Direction => (direction === 'in' ? 'out' : 'in');
const appendToNames = ({ name, key }: Names, word: string): Names => ({
  name: `${name} ${word}`,
  key: `${key} ${word}`,
});

function listMethods(pathItem: Site): [string, Site][] {
  const usual = childSites(pathItem).filter(([method]) => METHODS.includes(method.toLowerCase()));
  const all = [...usual, ...childSites(childSite(pathItem, 'additionalOperations'))];
  return all.map(([method, site]) => [method.toUpperCase(), site]);
}

function splitIntoParts({ name, key }: Names, direction: Direction, message: Message, documents: Documents): RawPart[] {
  const shared = { name, direction, documents };
  const bodies = [...message.bodies].map(([mediaType, source]): RawPart => {
    return { ...shared, key: `${key} ${mediaType}`, holds: 'body', mediaType, source };
  });
  const source: RawPart['source'] = (rewrite) => {
    const parameters = message.parameters.map((parameter) => ({ ...parameter, schema: rewrite(parameter.schema) }));
    const body = { mediaTypes: [...message.bodies.keys()], isRequired: message.isBodyRequired };
    return makeEnvelopeSchema(direction, parameters, body);
  };
  return [...bodies, { ...shared, key, holds: 'envelope', source }];
}

/** In webhooks and callbacks the service is the caller, so a request goes out and a response comes in. */
export function readOperations(root: Site, documents: Documents): RawOperation[] {
  const operations = new Map<string, RawOperation>();
  const listEntries = (site: Site): [string, Site][] =>
    childSites(resolveObject(site, documents)).filter(([key]) => !key.startsWith('x-'));

  const readOperation = (sites: OperationSites, names: Names, path: string, direction: Direction): void => {
    const { operation } = sites;
    const responses = listEntries(childSite(operation, 'responses')).flatMap(([status, response]) =>
      splitIntoParts(
        appendToNames(names, status.replace(/xx$/, 'XX')),
        opposite(direction),
        readResponse(sites, response),
        documents,
      ),
    );
    const parts = [
      ...splitIntoParts(appendToNames(names, 'request'), direction, readRequest(sites, path), documents),
      ...responses,
    ];
    const description = getChild(operation.value, 'description') ?? getChild(operation.value, 'summary');
    operations.set(names.key, {
      ...names,
      description: typeof description === 'string' ? description : undefined,
      parts,
    });
    // A callback may refer to itself, so its own callbacks are left out.
    if (direction === 'out') return;
    for (const [event, callback] of listEntries(childSite(operation, 'callbacks'))) {
      readPaths(callback, 'out', appendToNames(names, event));
    }
  };

  const readPaths = (paths: Site, direction: Direction, owner?: Names): void => {
    const found = listEntries(paths).flatMap(([path, written]) => {
      const pathItems = [...new Set([resolveObject(written, documents), written])];
      return [...new Map(pathItems.flatMap(listMethods))].flatMap(([method, site]) => {
        const sites = { root, pathItems, operation: resolveObject(site, documents), documents };
        const name = `${method} ${path}`;
        return isObject(sites.operation.value) ? { sites, path, name, pattern: name.replace(/\{[^{}]*\}/g, '{}') } : [];
      });
    });
    // The key of `GET /a/{id}` is its pattern, `GET /a/{}`. If two paths share a pattern, only the first gets it as
    // key.
    const firstByPattern = new Map(
      found.toSorted((a, b) => compareText(b.name, a.name)).map(({ pattern, name }) => [pattern, name]),
    );
    for (const { sites, path, name, pattern } of found) {
      const names = owner
        ? appendToNames(owner, name)
        : { name, key: firstByPattern.get(pattern) === name ? pattern : name };
      readOperation(sites, names, owner ? '' : path, direction);
    }
  };

  readPaths(childSite(root, 'paths'), 'in');
  // Before OpenAPI 3.1, webhooks stand under an extension.
  for (const key of ['x-webhooks', 'webhooks']) readPaths(childSite(root, key), 'out');
  return [...operations.values()];
}
