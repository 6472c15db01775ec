// @module-tag slow

import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { folder, lacks } from '../support/folder.js';
import { fare } from '../support/projects.js';
import { faults, run, runIn, single, stopped } from '../support/run.js';
import { resultsOf } from './delivered/support.js';

const six = (module, more) => ({ expect: 6, v1: { module, ...more } });

const APP = `import asyncio, dataclasses, datetime, enum, json, os, sys
from decimal import Decimal
from urllib.request import urlopen
from . import db
print('loading')
class Size(enum.Enum): BIG = 'big'
@dataclasses.dataclass
class Line: n: int; size: Size; day: datetime.date; tags: set
def noisy(p):
    print('{"reading": 1}'); os.system('echo 2'); sys.stdin.read()
    return p['n']
async def later(p, context):
    await asyncio.sleep(0)
    return p['n'] * context['rate']
def defaults(p, factor=10): return p['n'] * factor
def data(p): return Line(p['n'], Size.BIG, datetime.date(2026, 1, 2), {'b', 'a'})
def keyed(p): return {datetime.date(2026, 1, 2): {Size.BIG: 1, Decimal('1.50'): 2, 3: 3}}
def digits(p): return Decimal('9007199254740993')
def opaque(p): return object() if p.get('n') == 6 else 1
def given(*args): return [os.environ['SHOP'], *args]
def save(p): db.rows.append(p['n'])
def client(): print(urlopen(os.environ['API'] + '/n').read().decode())
`;

describe.skipIf(lacks('python3'))('a Python function (needs Python)', () => {
  it('is called with what it takes, and gives back plain data', async () => {
    const files = {
      'src/shop/__init__.py': '',
      'src/shop/app.py': APP,
      'src/shop/db.py': 'rows = []\ndef dump(): return rows\ndef clear(): rows.clear()\n',
      'loose/app.py': 'from .rate import RATE\ndef read(p): return RATE\n',
      'loose/rate.py': 'RATE = 3\n',
    };
    const at = (name, more) => six(`src/shop/app.py#${name}`, more);
    const consumers = {
      ...Object.fromEntries(['noisy', 'later', 'defaults', 'data', 'keyed', 'opaque'].map((name) => [name, at(name)])),
      digits: { ...at('digits'), expect: 9007199254740992 },
      loose: six('loose/app.py#read'),
      given: at('given', { env: { SHOP: 'north' }, args: ['a', '{payload}'] }),
      save: at('save', { effects: { state: 'src/shop/db.py#dump', reset: 'src/shop/db.py#clear' } }),
      client: at('client', { args: [], env: { API: '{url}', no_proxy: '*' }, via: { response: 'GET /n' } }),
    };
    const place = folder(single(consumers, files));
    const answer = await runIn(place);
    expect(resultsOf(answer, 'base')).toEqual({
      noisy: 6,
      later: 12,
      defaults: 60,
      data: { n: 6, size: 'big', day: '2026-01-02', tags: ['a', 'b'] },
      keyed: { '2026-01-02': { big: 1, '1.50': 2, 3: 3 } },
      opaque: expect.stringMatching(/^error: .*an instance of object that shows no data$/),
      digits: expect.objectContaining({ text: '9007199254740993' }),
      loose: 3,
      given: ['north', 'a', { n: 6 }],
      save: { result: null, state: [6] },
      client: { n: 6 },
    });
    expect(resultsOf(answer, 'missing').noisy).toBe("rejected: KeyError: 'n'");
    expect(place.has('src/shop/__pycache__')).toBe(false);
  });

  it.skipIf(spawnSync('python3', ['-c', 'import pydantic']).status !== 0)('may return a Pydantic model', async () => {
    const app = `from decimal import Decimal
from pydantic import BaseModel
class Sale(BaseModel):
    n: Decimal
def read(p): return Sale(**p)
`;
    const answer = await run(single({ app: { ...six('app.py#read'), expect: { n: 6 } } }, { 'app.py': app }));
    expect([faults(answer), resultsOf(answer, 'base')]).toEqual([{ app: [] }, { app: { n: 6 } }]);
  });

  it('may be an adapter', async () => {
    const project = fare(({ matrix, files }) => {
      matrix.adapters.up.module = 'up.py#up';
      files['up.py'] =
        `def up(fare): return {'cost_minor': round(fare.pop('cost') * 100), 'currency': 'USD', **fare}\n`;
    });
    expect(faults(await run(project))).toEqual({ till: [] });
  });

  it.each([
    ['import no_such_package', "ModuleNotFoundError: No module named 'no_such_package'"],
    ['def raed(p): pass', "AttributeError: module 'app' has no attribute 'read'"],
    ['raise SystemExit("no licence")', 'its process exited with code 1: no licence'],
  ])('that cannot be loaded is a set-up error: %s', async (source, reason) => {
    const error = await stopped(run(single({ app: six('app.py#read') }, { 'app.py': source })));
    expect([error.exit, error.message]).toEqual([3, `app@v1: app.py cannot be loaded: ${reason}`]);
  });
});
