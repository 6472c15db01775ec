// `fourcell run` as payloads grow and as fields multiply.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fourcell, inScratch, peakMemory, race, ratio } from './timing.mjs';

/** Numbers that are all renamed and all read, beside so many megabytes of small records that nothing reads. */
function project(scratch, fields, megabytes) {
  const dir = join(scratch, `${fields}-${megabytes}`);
  const numbers = Array.from({ length: fields }, (_, i) => i);
  const rows = Array.from({ length: megabytes * 12_500 }, (_, i) => ({
    id: 1e6 + i,
    note: `row ${i}`.padEnd(40, '.'),
    tags: ['a', 'b'],
  }));
  const files = {
    'matrix.yaml': JSON.stringify({
      fourcell: 1,
      name: 'wide',
      versions: { v1: {}, v2: {} },
      fields: Object.fromEntries(numbers.map((i) => [`n${i}`, { at: { v1: `v1_${i}`, v2: `v2_${i}` } }])),
      adapters: { up: { from: 'v1', to: 'v2', builtin: true }, down: { from: 'v2', to: 'v1', builtin: true } },
      consumers: {
        sum: {
          builds: {
            v1: { module: 'v1.mjs', handles: { v2: 'adapter' } },
            v2: { module: 'v2.mjs', handles: { v1: 'adapter' } },
          },
        },
      },
      scenarios: { one: { payloads: { v1: 'v1.json', v2: 'v2.json' }, expect: { sum: 2 * fields } } },
    }),
  };
  for (const version of ['v1', 'v2']) {
    const keys = numbers.map((i) => `${version}_${i}`);
    files[`${version}.json`] = JSON.stringify({ ...Object.fromEntries(keys.map((key) => [key, 2])), rows });
    files[`${version}.mjs`] = `const keys = ${JSON.stringify(keys)};
      export default (p) => keys.every((key) => typeof p[key] === 'number') ? keys.reduce((sum, key) => sum + p[key], 0) : { unresolved: 'a gap' };`;
  }
  mkdirSync(dir);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  const command = { argv: fourcell('run', '--brief'), cwd: dir, checks: 0 };
  command.check = (out) => {
    command.checks = JSON.parse(out).cells.reduce((sum, { checks, omitted }) => sum + checks.length + omitted, 0);
    return command.checks > 12 * fields;
  };
  return command;
}

export function measure() {
  return inScratch((dir) => {
    const [few, small, large] = [project(dir, 2, 1), project(dir, 20, 1), project(dir, 20, 10)];
    const times = race({ few, small, large }, 3);
    const growth = small.checks / few.checks;
    return [
      ratio('run, 20 fields: a 10 MB payload over 1 MB', times.large, times.small, 12),
      ratio(
        `run, 1 MB: 20 fields over 2, for ${growth.toFixed(1)} times the checks`,
        times.small,
        times.few,
        Number(growth.toFixed(1)),
      ),
      ratio('run, 20 fields in 10 MB: memory over 500 MB', peakMemory(large), 500, 1, 'MB'),
    ];
  });
}
