import { expect, it } from 'vitest';
import { hashMatrix } from '../../src/commands/replay/merge.js';
import { loadProject } from '../../src/project/load.js';
import { folder } from '../support/folder.js';
import { fare } from '../support/projects.js';

const FILES = fare(({ files }) => {
  files['up.mjs'] += "import './lib/money.js';\nimport 'a-package';\n";
  files['lib/money.ts'] = "export * from '../rates';\nconst table = require('./table.json');\n";
  files['lib/table.json'] = '{}\n';
  files['rates/index.js'] = "await import('../up.mjs');\n";
  files['lib/unused.ts'] = '';
});
const hashWith = (more) => hashMatrix(loadProject(folder({ ...FILES, ...more }).path('matrix.yaml')));

it.each(['up.mjs', 'lib/money.ts', 'lib/table.json', 'rates/index.js'])('changes with %s', (name) => {
  expect(hashWith({ [name]: `${FILES[name]} ` })).not.toBe(hashWith({}));
});

it('is the same in another folder, with other line endings, and whatever is not imported', () => {
  const crlf = FILES['lib/money.ts'].replaceAll('\n', '\r\n');
  expect(hashWith({ 'lib/money.ts': crlf, 'lib/unused.ts': 'export {};' })).toBe(hashWith({}));
});

const PYTHON = {
  'app/__init__.py': '',
  'app/main.py': 'import os, rates as r\nfrom . import (\n  sibling,  # why\n)\nfrom shared.money import cents\n',
  'app/sibling.py': 'from .deep.er import x\nsys.path.insert(0, "vendor")\nimport vendored\n',
  'app/deep/er.py': '',
  'rates.py': '',
  'libs/shared/money.py': '',
  'vendor/vendored.py': '',
};
const ALIASED = {
  'tsconfig.json': { compilerOptions: { paths: { '@lib/*': ['./lib/*'] } } },
  'package.json': { imports: { '#tax': './tax.js' } },
  'main.ts': "import '@lib/aliased';\nimport '#tax';\n",
  'lib/aliased.ts': '',
  'tax.js': '',
};
const SHELL = { 'run.sh': '. "$HERE/env.sh"\nexec python3 rates.py\n', 'env.sh': '', 'rates.py': '' };

it.each([
  [{ module: 'app/main.py#read', env: { PYTHONPATH: 'libs' } }, PYTHON],
  [{ command: ['python3', '-m', 'app.main'], env: { PYTHONPATH: 'libs' } }, PYTHON],
  [{ module: 'main.ts' }, ALIASED],
  [{ command: ['sh', 'run.sh'] }, SHELL],
])('changes with every local file that %j imports', (code, sources) => {
  const files = { ...fare(({ builds }) => (builds.v1 = { ...code, handles: { v2: 'adapter' } })), ...sources };
  const place = folder(files);
  const project = loadProject(place.path('matrix.yaml'));
  const unnoticed = Object.keys(sources).filter((name) => {
    const before = hashMatrix(project);
    place.write({ [name]: `${place.read(name)}\n` });
    return hashMatrix(project) === before && !name.endsWith('.json');
  });
  expect(unnoticed).toEqual([]);
});
