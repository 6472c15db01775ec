import { expect } from 'vitest';
import { parseYaml } from '../../src/base/files/yaml.js';
import { parseJson, stringify } from '../../src/base/json/text.js';
import { createConverter } from '../../src/project/fields/convert.js';
import { MatrixFile } from '../../src/project/matrix-file.js';
import { readFields } from '../../src/project/read-fields.js';
import { loadSchemaFromValue } from '../../src/schema/load.js';

/** The fields `{ name: { v1, v2, …keys } }` as the matrix file reads them, with conversions both ways. */
export function migrate(fields, { schemas = {}, lossy = undefined } = {}) {
  const raw = Object.entries(fields).map(([name, { v1, v2, ...keys }]) => [name, { at: { v1, v2 }, ...keys }]);
  const yaml = parseYaml(JSON.stringify({ fields: Object.fromEntries(raw) }), 'matrix.yaml');
  const file = new MatrixFile(yaml, 'matrix.yaml', '.');
  const versions = ['v1', 'v2'].map((name) => ({
    name,
    schema: schemas[name] && loadSchemaFromValue(schemas[name], name).bundle,
  }));
  const migration = { versions, fields: readFields(file.at(), versions) };
  file.throwIfMistakes();
  const between = (from, to) => {
    const convert = createConverter(migration, from, to, lossy);
    /** The payload, `{ payload, losses }` if something was lost, or the refusal. Text in gives text out. */
    return (given) => {
      const source = typeof given === 'string' ? parseJson(given) : given;
      const before = stringify(source);
      const { payload, losses, refusals } = convert(source);
      expect(stringify(source)).toBe(before);
      if (refusals[0]) return `${refusals[0].code}: ${refusals[0].message}`;
      const result = typeof given === 'string' ? stringify(payload) : payload;
      return losses.length > 0 ? { payload: result, losses } : result;
    };
  };
  return { migration, up: between('v1', 'v2'), down: between('v2', 'v1') };
}

export const DOLLARS = { path: 'cost', unit: 'USD' };
export const MINOR = { path: 'minor', unit: 'minor', currencyPath: 'ccy' };
