import { childOf } from '../json/access.js';
import { isObject } from '../json/value.js';
import { byText } from '../problems/words.js';
import type { Direction } from './document-part.js';
import { childSite, childSites, type Documents, type Site } from './documents.js';
import { makeEnvelopeSchema } from './envelope.js';
import { type Message, type OperationSites, readRequest, readResponse, resolveObject } from './openapi-message.js';
import type { RawOperation, RawPart } from './written-part.js';

const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query'];

type Names = Pick<RawOperation, 'name' | 'key'>;

const opposite = (direction: Direction): Direction => (direction === 'in' ? 'out' : 'in');
const joined = ({ name, key }: Names, word: string): Names => ({ name: `${name} ${word}`, key: `${key} ${word}` });

function methodsOf(pathItem: Site): [string, Site][] {
  const usual = childSites(pathItem).filter(([method]) => METHODS.includes(method.toLowerCase()));
  const all = [...usual, ...childSites(childSite(pathItem, 'additionalOperations'))];
  return all.map(([method, site]) => [method.toUpperCase(), site]);
}

function partsOf({ name, key }: Names, direction: Direction, message: Message, documents: Documents): RawPart[] {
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

/** The operations of an OpenAPI document. In webhooks and callbacks it is the service that calls, so directions turn. */
export function readOperations(root: Site, documents: Documents): RawOperation[] {
  const operations = new Map<string, RawOperation>();
  const entriesOf = (site: Site): [string, Site][] =>
    childSites(resolveObject(site, documents)).filter(([key]) => !key.startsWith('x-'));

  const read = (sites: OperationSites, names: Names, path: string, direction: Direction): void => {
    const { operation } = sites;
    const responses = entriesOf(childSite(operation, 'responses')).flatMap(([status, response]) =>
      partsOf(
        joined(names, status.replace(/xx$/, 'XX')),
        opposite(direction),
        readResponse(sites, response),
        documents,
      ),
    );
    const parts = [...partsOf(joined(names, 'request'), direction, readRequest(sites, path), documents), ...responses];
    const description = childOf(operation.value, 'description') ?? childOf(operation.value, 'summary');
    operations.set(names.key, {
      ...names,
      description: typeof description === 'string' ? description : undefined,
      parts,
    });
    // A callback may name itself, so its own callbacks are left out.
    for (const [event, callback] of direction === 'in' ? entriesOf(childSite(operation, 'callbacks')) : []) {
      readPaths(callback, 'out', joined(names, event));
    }
  };

  const readPaths = (paths: Site, direction: Direction, owner?: Names): void => {
    const found = entriesOf(paths).flatMap(([path, written]) => {
      const pathItems = [...new Set([resolveObject(written, documents), written])];
      return [...new Map(pathItems.flatMap(methodsOf))].flatMap(([method, site]) => {
        const sites = { root, pathItems, operation: resolveObject(site, documents), documents };
        const name = `${method} ${path}`;
        return isObject(sites.operation.value) ? { sites, path, name, loose: name.replace(/\{[^{}]*\}/g, '{}') } : [];
      });
    });
    // Some documents do have two paths that differ only in the names of their parameters.
    const firsts = new Map(found.toSorted((a, b) => byText(b.name, a.name)).map(({ loose, name }) => [loose, name]));
    for (const { sites, path, name, loose } of found) {
      const names = owner ? joined(owner, name) : { name, key: firsts.get(loose) === name ? loose : name };
      read(sites, names, owner ? '' : path, direction);
    }
  };

  readPaths(childSite(root, 'paths'), 'in');
  // Before OpenAPI 3.1, webhooks stand under an extension.
  for (const key of ['x-webhooks', 'webhooks']) readPaths(childSite(root, key), 'out');
  return [...operations.values()];
}
