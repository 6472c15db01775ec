// `fourcell run` against a hand-written vitest file, and against itself with ten times the scenarios.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { copyExample, fourcell, inScratch, node, peakMemory, ROOT, race, ratio } from './timing.mjs';

const CHECKS = 36;

const checksIn = (output) => JSON.parse(output).cells.flatMap(({ checks }) => checks).length;

function withScenarios(dir, count) {
  const matrix = parse(readFileSync(join(ROOT, 'matrix.yaml'), 'utf8'));
  const scenario = (price) => ({
    payloads: { v1: { symbol: 'ACME', price }, v2: { symbol: 'ACME', price_cents: price * 100, currency: 'USD' } },
    context: { budget: price * 10 },
    expect: { sizer: { price: `${price} USD`, quantity: 10 } },
  });
  matrix.scenarios = Object.fromEntries(Array.from({ length: count }, (_, i) => [`s${i}`, scenario(i + 1)]));
  writeFileSync(join(dir, `${count}.yaml`), JSON.stringify(matrix));
  return { argv: fourcell('run', '--config', `${count}.yaml`), cwd: dir, check: (out) => checksIn(out) > 20 * count };
}

export function measure() {
  const times = race(
    {
      ours: { argv: fourcell('run'), check: (out) => checksIn(out) === CHECKS },
      vitest: {
        argv: node('node_modules/vitest/vitest.mjs', 'run', '--root', 'bench/baselines', '--no-color'),
        check: (out) => out.includes(`${CHECKS} passed`),
      },
    },
    11,
  );
  return inScratch((dir) => {
    copyExample(dir);
    const [few, many] = [withScenarios(dir, 100), withScenarios(dir, 1000)];
    const scaled = race({ few, many }, 3);
    return [
      ratio(`run over a vitest file, ${CHECKS} checks`, times.ours, times.vitest, 0.45),
      ratio('run, 1,000 scenarios over 100: time', scaled.many, scaled.few, 10),
      ratio('run, 1,000 scenarios over 100: memory', peakMemory(many), peakMemory(few), 10, 'MB'),
    ];
  });
}
