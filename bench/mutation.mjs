// Plants one fault at a time in the examples' adapters and builds, and counts those that the gate lets through.
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { EXAMPLES } from './mutation/examples.mjs';
import { mutantsOf } from './mutation/mutants.mjs';
import { fourcell, ROOT } from './timing.mjs';

/** `lock` would block any edit at all, and `traffic` blocks the examples that have no logs whatever their code does. */
const SKIPPED = ['lock', 'traffic'];
const SLOW = ['drift', 'replay', 'coverage'];

function blocks(cwd, { to, skip = [], flags = [] }, alsoSkip = []) {
  const skips = [...SKIPPED, ...skip, ...alsoSkip].flatMap((id) => ['--skip', id]);
  const [program, ...args] = fourcell('gate', '--to', to, '--as-of', '2026-12-01', ...skips, ...flags);
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, maxBuffer: 2 ** 30 }, (error, stdout, stderr) => {
      // Not the exit code: under `strict` the skips block by themselves.
      if (error && error.code !== 1) reject(new Error(`the gate exited with ${error.code}: ${stderr}`));
      else resolve(JSON.parse(stdout).conditions.some(({ status }) => status === 'failed'));
    });
  });
}

async function inCopy({ folder, parts = ['.'] }, work) {
  const dir = mkdtempSync(join(tmpdir(), 'fourcell-bench-'));
  try {
    for (const part of parts) cpSync(join(ROOT, folder, part), join(dir, part), { recursive: true });
    return await work(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

async function inLanes(items, work) {
  const results = [];
  const queue = items.entries();
  const lane = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, lane));
  return results;
}

/** An example's results with no fault in it. A gate that blocked it already would seem to catch everything. */
const resultsOf = (example) =>
  inCopy(example, async (dir) => {
    if (await blocks(dir, example)) throw new Error(`The gate blocks ${example.folder} with no fault in it.`);
    return example.results(dir);
  });

const fateOf = ({ example, file, text, original }) =>
  inCopy(example, async (dir) => {
    writeFileSync(join(dir, file), text);
    // What fails with fewer conditions fails with all of them, and most faults do.
    if ((await blocks(dir, example, SLOW)) || (await blocks(dir, example))) return 'blocked';
    return example.results(dir) === original ? 'equivalent' : 'survived';
  });

/** Two builds with one fault agree. This gives it to the newer alone, as a migration would. */
const fateAloneOf = ({ example, file, text }) =>
  inCopy(example, async (dir) => {
    const { namedIn, as } = example.shared;
    writeFileSync(join(dir, dirname(file), `new-${basename(file)}`), text);
    writeFileSync(join(dir, namedIn), readFileSync(join(dir, namedIn), 'utf8').replace(as, `new-${as}`));
    return (await blocks(dir, example)) ? 'blocked' : 'survived';
  });

function row(name, mutants, target) {
  const count = (fate) => mutants.filter((mutant) => mutant.fate === fate).length;
  const [blocked, survived] = [count('blocked'), count('survived')];
  const detail = `${blocked} of ${blocked + survived} blocked, and ${count('equivalent')} more are equivalent`;
  return { name, ratio: survived / (blocked + survived), target, detail };
}

export async function measure() {
  const originals = await inLanes(EXAMPLES, resultsOf);
  const planted = EXAMPLES.flatMap((example, index) =>
    example.files.flatMap((file) =>
      mutantsOf(readFileSync(join(ROOT, example.folder, file), 'utf8')).map((mutant) => ({
        ...mutant,
        example,
        file,
        original: originals[index],
      })),
    ),
  );
  const mutants = await inLanes(planted, async (mutant) => ({ ...mutant, fate: await fateOf(mutant) }));
  const survivors = mutants.filter(({ fate }) => fate === 'survived');
  for (const { example, file, line, from, to } of survivors) {
    console.log(`survived: ${join(example.folder, file)}:${line}: ${from.trim()} -> ${to.trim() || 'nothing'}`);
  }
  const shared = survivors.filter(({ example, file }) => file === example.shared?.file);
  const alone = await inLanes(shared, async (mutant) => ({ fate: await fateAloneOf(mutant) }));
  const within = (example) => mutants.filter((mutant) => mutant.example === example);
  return [
    row('planted faults that get through the gate', mutants, 0.02),
    ...EXAMPLES.map((example) => row(`  in ${example.name}`, within(example))),
    row('survivors in shared code, given to the newer build alone', alone),
  ];
}
