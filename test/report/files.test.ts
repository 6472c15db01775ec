// @module-tag slow

import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { folder } from '../support/folder.js';
import { TRUNCATING } from './samples.js';

const KINDS = ['html', 'json', 'junit.xml', 'md'];

it.each([
  ['matrix', ['run'], []],
  ['replay', ['replay'], ['receipts.jsonl']],
  ['gate', ['gate', '--to', 'v2', '--runs', '50', '--as-of', '2026-12-21'], []],
])('writes the same %s reports, byte for byte, in any folder, time zone and locale', async (stem, args, more) => {
  const settings = [
    { TZ: 'UTC', LC_ALL: 'C' },
    { TZ: 'Pacific/Kiritimati', LC_ALL: 'tr_TR.UTF-8' },
  ];
  const [first, second] = await Promise.all(
    settings.map(async (env) => {
      const place = folder(TRUNCATING);
      const { stdout } = await place.exec([...args, '--out', 'out'], { env });
      const names = readdirSync(place.path('out')).sort();
      expect(names).toEqual([...KINDS.map((kind) => `${stem}.${kind}`), ...more].sort());
      const texts = [stdout, ...names.map((name) => place.read(`out/${name}`))];
      for (const text of texts) expect(text).not.toContain(place.dir);
      return texts;
    }),
  );
  expect(second).toEqual(first);
});
