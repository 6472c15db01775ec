// Works out how an OpenAPI parameter is written as text. `ids=1,2` and `ids=1&ids=2` fit one schema, but a service that
// reads one of them misreads the other.
import { getChild } from '../json/access.js';
import { getOwn } from '../json/value.js';
import type { Site } from './documents.js';
import type { ValueMeaning } from './schema.js';

/** OpenAPI 2.0's `collectionFormat`, as the styles of OpenAPI 3. `csv` is the default style, not exploded. */
const COLLECTION_STYLES: Readonly<Record<string, string>> = {
  ssv: 'spaceDelimited',
  pipes: 'pipeDelimited',
  tsv: 'tabDelimited',
};

/** Names the style for each kind of value. Two styles that write that kind in the same way get the same name. */
function nameStyles(
  style: string,
  explode: boolean,
): Required<Pick<ValueMeaning, `${'scalar' | 'array' | 'object'}Style`>> {
  const name = explode ? `${style.replace(/^\w+Delimited$/, 'form')} with explode` : style;
  return {
    scalarStyle: style === 'label' || style === 'matrix' ? style : 'plain',
    arrayStyle: style === 'simple' ? style : name,
    objectStyle: style === 'deepObject' ? style : name,
  };
}

/** Undefined if the parameter is written in the way that OpenAPI 3 assumes for its place. */
export function readParameterStyle({ value, openapi }: Site, place: string): ValueMeaning | undefined {
  const [mediaType] = Object.keys(getChild(value, 'content') ?? {});
  if (mediaType !== undefined) return { arrayStyle: mediaType, objectStyle: mediaType };
  if (openapi === 2 && getChild(value, 'type') !== 'array') return undefined;

  const defaultStyle = place === 'path' || place === 'header' ? 'simple' : 'form';
  const collectionFormat = String(getChild(value, 'collectionFormat'));
  const style = String(
    (openapi === 2 ? getOwn(COLLECTION_STYLES, collectionFormat) : getChild(value, 'style')) ?? defaultStyle,
  );
  const explode = openapi === 2 ? collectionFormat === 'multi' : (getChild(value, 'explode') ?? style === 'form');
  const usual: Record<string, string> = nameStyles(defaultStyle, defaultStyle === 'form');
  const unusual = Object.entries(nameStyles(style, explode === true)).filter(([kind, name]) => usual[kind] !== name);
  return unusual.length > 0 ? Object.fromEntries(unusual) : undefined;
}
