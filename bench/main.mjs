// Prints every figure as a ratio to a baseline from the same run, and fails if one misses its target.
// `npm run bench -- replay fuzz` runs only those parts, and `diff=FILE` takes the pairs of schemas from a file.
const PARTS = [
  'run',
  'scale',
  'fuzz',
  'replay',
  'memory',
  'diff',
  'schema',
  'documents',
  'impact',
  'check',
  'delivery',
  'gate',
  'sandbox',
  'mutation',
];

const asked = process.argv.length > 2 ? process.argv.slice(2) : PARTS;
for (const [part, argument] of asked.map((word) => word.split('='))) {
  if (!PARTS.includes(part)) throw new Error(`There is no part named ${part}. Use ${PARTS.join(', ')}.`);
  const { measure } = await import(`./${part}.mjs`);
  for (const { name, ratio, target, detail } of await measure(argument)) {
    const verdict = target === undefined ? '' : `${ratio <= target ? 'met' : 'MISSED'}: at most ${target}`;
    console.log(`${name.padEnd(58)}${ratio.toFixed(2).padStart(6)}  ${verdict.padEnd(21)}${detail}`);
    if (ratio > target) process.exitCode = 1;
  }
}
