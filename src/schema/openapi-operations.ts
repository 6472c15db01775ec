import { childOf } from '../json/access.js';
import { isObject } from '../json/value.js';
import { byText } from '../problems/words.js';
import type { Direction } from './document-part.js';
import { type Documents, type Site, siteBelow, sitesBelow } from './documents.js';
import { envelopeOf } from './envelope.js';
import { type Message, type OperationSites, objectAt, requestOf, responseOf } from './openapi-message.js';
import type { WrittenOperation, WrittenPart } from './written-part.js';

const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query'];

type Names = Pick<WrittenOperation, 'name' | 'key'>;

const opposite = (direction: Direction): Direction => (direction === 'in' ? 'out' : 'in');
const joined = ({ name, key }: Names, word: string): Names => ({ name: `${name} ${word}`, key: `${key} ${word}` });

function methodsOf(pathItem: Site): [string, Site][] {
  const usual = sitesBelow(pathItem).filter(([method]) => METHODS.includes(method.toLowerCase()));
  const all = [...usual, ...sitesBelow(siteBelow(pathItem, 'additionalOperations'))];
  return all.map(([method, site]) => [method.toUpperCase(), site]);
}

function partsOf({ name, key }: Names, direction: Direction, message: Message, documents: Documents): WrittenPart[] {
  const shared = { name, direction, documents };
  const bodies = [...message.bodies].map(([mediaType, source]): WrittenPart => {
    return { ...shared, key: `${key} ${mediaType}`, holds: 'body', mediaType, source };
  });
  const source: WrittenPart['source'] = (rewrite) => {
    const parameters = message.parameters.map((parameter) => ({ ...parameter, schema: rewrite(parameter.schema) }));
    const body = { mediaTypes: [...message.bodies.keys()], isRequired: message.isBodyRequired };
    return envelopeOf(direction, parameters, body);
  };
  return [...bodies, { ...shared, key, holds: 'envelope', source }];
}

/** The operations of an OpenAPI document. In webhooks and callbacks it is the service that calls, so directions turn. */
export function operationsOf(root: Site, documents: Documents): WrittenOperation[] {
  const operations = new Map<string, WrittenOperation>();
  const entriesOf = (site: Site): [string, Site][] =>
    sitesBelow(objectAt(site, documents)).filter(([key]) => !key.startsWith('x-'));

  const read = (sites: OperationSites, names: Names, path: string, direction: Direction): void => {
    const { operation } = sites;
    const responses = entriesOf(siteBelow(operation, 'responses')).flatMap(([status, response]) =>
      partsOf(joined(names, status.replace(/xx$/, 'XX')), opposite(direction), responseOf(sites, response), documents),
    );
    const parts = [...partsOf(joined(names, 'request'), direction, requestOf(sites, path), documents), ...responses];
    const description = childOf(operation.value, 'description') ?? childOf(operation.value, 'summary');
    operations.set(names.key, {
      ...names,
      description: typeof description === 'string' ? description : undefined,
      parts,
    });
    // A callback may name itself, so its own callbacks are left out.
    for (const [event, callback] of direction === 'in' ? entriesOf(siteBelow(operation, 'callbacks')) : []) {
      readPaths(callback, 'out', joined(names, event));
    }
  };

  const readPaths = (paths: Site, direction: Direction, owner?: Names): void => {
    const found = entriesOf(paths).flatMap(([path, written]) => {
      const pathItems = [...new Set([objectAt(written, documents), written])];
      return [...new Map(pathItems.flatMap(methodsOf))].flatMap(([method, site]) => {
        const sites = { root, pathItems, operation: objectAt(site, documents), documents };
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

  readPaths(siteBelow(root, 'paths'), 'in');
  // Before OpenAPI 3.1, webhooks stand under an extension.
  for (const key of ['x-webhooks', 'webhooks']) readPaths(siteBelow(root, key), 'out');
  return [...operations.values()];
}
