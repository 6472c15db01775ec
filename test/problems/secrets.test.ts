import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { addSecretVariables, maskText, maskValue, unmaskValue } from '../../src/base/problems/secrets.js';
import { shorten } from '../../src/base/problems/words.js';
import { folder } from '../support/folder.js';
import { single } from '../support/run.js';

const KEY = 'made+up/"4f9a" 1c77';
addSecretVariables({
  PAY_API_KEY: KEY,
  SHOP_DB: 'postgres://shop:made%40up-9@db.example.test/shop',
  DB_PASSWORD: 'postgres',
  USE_AUTH: 'true',
  MAX_TOKENS: '10000000',
  SIGNING_KEY: '/etc/made-up/key',
  SORT_KEY: 'created_at',
  TOKEN_URL: 'https://login.example.test/token',
  KEYBOARD: 'made-up-layout',
});

it.each([
  [`a${KEY}b`, 'a<PAY_API_KEY>b'],
  [`?key=${encodeURIComponent(KEY)}&${new URLSearchParams({ k: KEY })}`, '?key=<PAY_API_KEY>&k=<PAY_API_KEY>'],
  [JSON.stringify([JSON.stringify(KEY)]), JSON.stringify(['"<PAY_API_KEY>"'])],
  ...['', 'a', 'ab'].map((user) => [`Basic ${btoa(`${user}:${KEY}`)}`, `Basic ${btoa(`${user}:<PAY_API_KEY>`)}`]),
  ['made@up-9 in //shop:made%40up-9@db', '<SHOP_DB_PASSWORD> in //shop:<SHOP_DB_PASSWORD>@db'],
  ['postgres://db?password=postgres', 'postgres://db?password=<DB_PASSWORD>'],
])('masks %s', (text, masked) => {
  expect([maskText(text), maskText(masked)]).toEqual([masked, masked]);
});

it('leaves ordinary values alone', () => {
  const text = 'auth=true 10000000 /etc/made-up/key created_at https://login.example.test/token made-up-layout';
  expect(maskText(text)).toBe(text);
});

it('masks keys too, leaves no half of a secret, and can put a secret back', () => {
  expect(maskValue({ [KEY]: [KEY, 1] })).toEqual({ '<PAY_API_KEY>': ['<PAY_API_KEY>', 1] });
  expect(shorten(`${KEY} and more`, 16)).toBe('<PAY_API_KEY> a…');
  expect(unmaskValue({ token: '<PAY_API_KEY>', tag: '<b>' })).toEqual({ token: KEY, tag: '<b>' });
});

it('shows no credential of the shell, of env or of a module, and an expect may hold the mask or the value', async () => {
  const app = `process.env.LOADED_TOKEN = 'made_up_3';
    export default ({ n }) => {
      const keys = [process.env.SHELL_KEY, process.env.FILE_SECRET, process.env.LOADED_TOKEN];
      console.log(keys);
      if (typeof n !== 'number') throw new Error('no n for ' + keys);
      return keys;
    };`;
  const v1 = { module: 'app.mjs', env: { FILE_SECRET: 'made_up_2' } };
  const place = folder(
    single({ app: { expect: ['<SHELL_KEY>', 'made_up_2', '<LOADED_TOKEN>'], v1 } }, { 'app.mjs': app }),
  );
  const env = { SHELL_KEY: 'made_up_1' };
  const { code, stdout, stderr } = await place.exec(['run', '--json', '--verbose', '--out', 'out'], { env });
  const files = readdirSync(place.path('out')).map((name) => place.read(`out/${name}`));
  expect([code, stderr.includes('<FILE_SECRET>')]).toEqual([0, true]);
  expect([stdout, stderr, ...files].join()).not.toMatch(/made\W*_up/);
});
