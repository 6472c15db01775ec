// `fourcell check` on a TypeScript producer and consumer: against a vitest snapshot test of the same two, and against
// itself with ten times the records, and in a repository with a hundred times the files.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fourcell, inScratch, node, ROOT, race, ratio } from './timing.mjs';

const PRODUCER = `export interface Order {
  id: string;
  status: 'paid' | 'open' | 'void';
  customer: { email: string; country: string };
  lines: { sku: string; quantity: number; cents: number }[];
}

export function* listOrders(count: number): Generator<Order> {
  for (let n = 0; n < count; n++) {
    yield {
      id: 'ord_' + n,
      status: (['paid', 'open', 'void'] as const)[n % 3],
      customer: { email: 'buyer' + n + '@example.com', country: n % 2 ? 'DE' : 'US' },
      lines: [1, 2].map((line) => ({ sku: 'sku_' + ((n + line) % 40), quantity: line, cents: 250 + n })),
    };
  }
}
`;

const CONSUMER = `import type { Order } from './orders';

export default function bill(order: Order) {
  const net = order.lines.reduce((sum, line) => sum + line.quantity * line.cents, 0);
  const tax = order.customer.country === 'DE' ? Math.round(net * 0.19) : 0;
  return { order: order.id, to: order.customer.email, due: order.status === 'open' ? net + tax : 0 };
}
`;

const makeSnapshotTest = (records) => `import { expect, test } from 'vitest';
import bill from './billing';
import { listOrders } from './orders';

test('bills', () => expect([...listOrders(${records})].map(bill)).toMatchSnapshot());
`;

/** Source files of about 2 KB that neither side imports, twenty to a folder and a thousand to a package. */
function makeOtherFiles(count) {
  const makeFile = (i) => [
    `packages/p${Math.floor(i / 1000)}/src/d${Math.floor(i / 20)}/f${i}.ts`,
    Array.from({ length: 40 }, (_, line) => `export const value${line} = 'line ${line} of the file ${i}';\n`).join(''),
  ];
  return Object.fromEntries(Array.from({ length: count }, (_, i) => makeFile(i)));
}

/** Makes a packed repository, as a clone is, whose working tree adds a key to the payload. Returns the check to run. */
function makePullRequest(cwd, records, fileCount) {
  const producers = { orders: { module: 'src/orders.ts#listOrders', args: [records] } };
  const matrix = { fourcell: 1, name: 'shop', producers, consumers: { billing: { module: 'src/billing.ts' } } };
  const own = {
    '.gitignore': 'node_modules\n',
    'package.json': '{ "type": "module" }',
    'matrix.yaml': JSON.stringify(matrix),
    'src/orders.ts': PRODUCER,
    'src/billing.ts': CONSUMER,
    'src/billing.test.ts': makeSnapshotTest(records),
  };
  for (const [name, text] of Object.entries({ ...own, ...makeOtherFiles(fileCount - Object.keys(own).length) })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'gc.auto=0'].flatMap((one) => ['-c', one]);
  for (const args of ['init -q -b main', 'add .', 'commit -qm base', 'repack -adq'])
    execFileSync('git', [...settings, ...args.split(' ')], { cwd });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(join(ROOT, 'node_modules/vitest'), join(cwd, 'node_modules/vitest'), 'junction');
  writeFileSync(join(cwd, 'src/orders.ts'), PRODUCER.replace('yield {', "yield {\n      channel: 'web',"));

  const check = (out) => {
    const { verdict, pairs, changes } = JSON.parse(out);
    return verdict === 'holds' && pairs === records && changes.some(({ path }) => path === 'channel');
  };
  const prepare = () => ({ XDG_CACHE_HOME: `${cwd}-cache` });
  return { argv: fourcell('check', '--base', 'main'), cwd, check, prepare };
}

export function measure() {
  return inScratch((dir) => {
    const small = makePullRequest(join(dir, 'small'), 100, 200);
    const makeVitest = (...flags) => ({
      argv: node('node_modules/vitest/vitest.mjs', 'run', '--no-color', ...flags),
      cwd: small.cwd,
      check: (out) => out.includes('1 passed'),
    });
    // The first runs write the snapshot and fill both programs' caches.
    race({ small, vitest: makeVitest('--update') }, 1);
    // A CI job that restores no cache compiles everything, and writes the whole checkout.
    const prepare = () => ({ XDG_CACHE_HOME: mkdtempSync(join(dir, 'empty-cache-')) });
    const times = race({ small, cold: { ...small, prepare }, vitest: makeVitest() }, 11);

    const thousand = makePullRequest(join(dir, 'thousand'), 1000, 200);
    const tenThousand = makePullRequest(join(dir, 'ten-thousand'), 10_000, 200);
    const byRecords = race({ thousand, tenThousand }, 3);
    const large = makePullRequest(join(dir, 'large'), 100, 20_000);
    race({ large }, 1);
    const byFiles = race({ small, large }, 5);
    const cold = race({ small: { ...small, prepare }, large: { ...large, prepare } }, 3);
    return [
      ratio('check over a vitest snapshot test, 100 records', times.small, times.vitest, 2),
      ratio('check, the same with an empty cache', times.cold, times.vitest),
      ratio('check, 10,000 records over 1,000', byRecords.tenThousand, byRecords.thousand, 10),
      ratio('check, a repository of 20,000 files over one of 200', byFiles.large, byFiles.small, 2),
      ratio('check, the same with an empty cache', cold.large, cold.small, 2),
    ];
  });
}
