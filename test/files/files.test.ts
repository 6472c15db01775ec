import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { writeAll } from '../../src/base/files/write.js';
import { parseYaml } from '../../src/base/files/yaml.js';
import { folder } from '../support/folder.js';
import { fare } from '../support/projects.js';
import { inside } from '../verify/support.js';

describe('YAML', () => {
  const times = (count, text) => Array.from({ length: count }, (_, i) => text(i)).join(', ');

  it('merges a map once, however many ways lead to it', () => {
    const levels = Array.from({ length: 30 }, (_, i) => `l${i + 1}: &l${i + 1} { <<: [${times(9, () => `*l${i}`)}] }`);
    expect(parseYaml(`l0: &l0 { a: 1 }\n${levels.join('\n')}`, 'a.yaml').value.l30).toEqual({ a: 1 });
  });

  it('gives an alias the latest anchor of its name', () => {
    expect(parseYaml('[&a 1, *a, &a 2, *a]', 'a.yaml').value).toEqual([1, 1, 2, 2]);
  });

  it.each([
    ['merges', `a: &a { ${times(2500, (i) => `k${i}: 1`)} }\nb: { <<: [${times(2500, () => '*a')}] }`],
    ['long texts', `a: &a ${'x'.repeat(100_000)}\nb: [${times(2000, () => '*a')}]`],
  ])('refuses %s that multiply past the limit', (_, text) => {
    expect(() => parseYaml(text, 'a.yaml')).toThrow(/^a.yaml:2:\d+: it expands to over five million values$/);
  });
});

it('warns of a repeated key in a fixture or a schema, however it is spelt', async () => {
  const f = inside(fare());
  const twice = (file, members) => f.write({ [file]: f.read(file).replace('{', `{\n${members},`) });
  twice('old.json', '"x": [{ "a": 1 }, { "a": "\\",\\"a\\":" }],\n"\\u0078": 2');
  twice('v1.schema.json', '"title": "a", "title": "b"');
  expect((await f.exec(['lock'])).stderr.trim().split('\n')).toEqual([
    'warning: v1.schema.json:2: the key title is repeated, and only its last value counts',
    'warning: old.json:3: the key x is repeated, and only its last value counts',
  ]);
});

describe('writing several files', () => {
  const write = (f, files) => writeAll(new Map(Object.entries(files).map(([name, text]) => [f.path(name), text])));
  function* breaking() {
    yield 'half';
    throw new Error('no more');
  }

  it('takes text, or pieces of it', () => {
    const f = folder({ a: 'old' });
    const pieces = Array(50_000).fill('é😀');
    write(f, { a: 'new', 'in/b': pieces });
    expect([f.read('a'), f.read('in/b') === pieces.join('')]).toEqual(['new', true]);
  });

  it.each([
    [{ taken: 'new' }, 'taken is a folder'],
    [{ 'a/b': 'new' }, 'a file stands where a folder is needed'],
    [{ b: breaking() }, 'no more'],
  ])('changes none if one fails (%#)', (more, error) => {
    const f = folder({ a: 'old', 'taken/x': '' });
    expect(() => write(f, { a: 'new', ...more })).toThrow(error);
    expect([f.read('a'), readdirSync(f.dir).sort()]).toEqual(['old', ['a', 'taken']]);
  });
});
