import { expect, it } from 'vitest';
import { loadProject } from '../../src/project/load.js';
import { findLiterals } from '../../src/runners/literals.js';
import { folder } from '../support/folder.js';
import { single } from '../support/run.js';

function literalsIn(build, files) {
  const place = folder(single({ app: { expect: { n: 6 }, v1: build } }, files));
  const [{ code }] = loadProject(place.path('matrix.yaml')).consumers[0].builds;
  const { texts, numbers } = findLiterals(code, place.dir);
  return { texts, numbers };
}

it('puts what is compared first, follows imports, and skips comments and the names of modules', () => {
  const files = {
    'app.ts': `import { LATE } from './late.js'; // 'remark' 99
      export default (p) => [LATE, 'label', p.state === "fro\\u007aen", p.age > 2 * 60];`,
    'late.ts': 'export const LATE = `overdue`;',
  };
  expect(literalsIn({ module: 'app.ts' }, files)).toEqual({
    texts: ['frozen', 'label', 'overdue'],
    numbers: [2, 120, 60],
  });
});

it('reads the words of a pattern and the keys of a table', () => {
  const files = { 'app.mjs': 'export default (p) => /^(gold|silver)$/i.test(p.a) && { bronze: true }[p.a];' };
  expect(literalsIn({ module: 'app.mjs' }, files).texts).toEqual(['gold', 'silver', 'bronze']);
});

it('reads Python, and the modules beside it', () => {
  const files = {
    'app.py': "import rules  # it's 'remark'\nprint(s == 'frozen', 1_000)\n",
    'rules.py': 'TOP = "gold"\n',
  };
  const { texts, numbers } = literalsIn({ command: ['python3', 'app.py'] }, files);
  expect([texts, numbers]).toEqual([['frozen', 'gold'], [1000]]);
});

it('reads the words of a command', () => {
  expect(literalsIn({ command: ['jq', '.state == "frozen" and .n < -2.5'] }, {})).toEqual({
    texts: ['frozen'],
    numbers: [2.5, -2.5],
  });
});

it('reads a table that the code opens as it runs, less its secrets', () => {
  const files = {
    'src/app.mjs': `const table = JSON.parse(readFileSync(new URL('rates.json', import.meta.url)));
      const keys = readFileSync('secrets.json');`,
    'src/rates.json': { GIFT: 4999, db: { password: 'hunter2' } },
    'secrets.json': { pin: 'open sesame' },
  };
  const { texts, numbers } = literalsIn({ module: 'src/app.mjs' }, files);
  expect([texts, numbers]).toEqual([['rates.json', 'secrets.json', 'GIFT', 'db', 'password'], [4999]]);
});
