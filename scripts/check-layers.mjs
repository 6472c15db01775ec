// Fails if a group of src/ imports from a later group, if files import each other, or if one name stands for two types.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { globSync } from 'tinyglobby';

// The table in CONTRIBUTING.md is the rule, so the two cannot disagree.
const groups = [...readFileSync('CONTRIBUTING.md', 'utf8').matchAll(/^\| `(\w+)\/` +\|/gm)].map(([, name]) => name);
// The entry points at the top of src/ may import from every group.
const rankOf = (file) => (file.includes('/') ? groups.indexOf(file.split('/')[0]) : groups.length);

const files = globSync('**/*.ts', { cwd: 'src' }).sort();
const textOf = (file) => readFileSync(`src/${file}`, 'utf8');
const importsOf = (file) =>
  [...textOf(file).matchAll(/(?:from |import ?\(?)'(\.[^']*)\.js'/g)].map(([, path]) =>
    posix.join(posix.dirname(file), `${path}.ts`),
  );

const faults = files.flatMap((file) => {
  if (rankOf(file) < 0) return [`src/${file} is in no group of CONTRIBUTING.md`];
  return importsOf(file)
    .filter((target) => rankOf(target) > rankOf(file))
    .map((target) => `src/${file} imports src/${target}, which is in a later group`);
});

const cleared = new Set();
function findCycles(file, trail) {
  if (trail.includes(file)) faults.push(`A cycle: ${[...trail.slice(trail.indexOf(file)), file].join(' > ')}`);
  if (trail.includes(file) || cleared.has(file) || !files.includes(file)) return;
  for (const target of new Set(importsOf(file))) findCycles(target, [...trail, file]);
  cleared.add(file);
}
for (const file of files) findCycles(file, []);

// The library's names are promised to users, and stand for the public face of what has the same name inside.
const owners = new Map();
for (const file of files.filter((name) => !name.startsWith('ui/library/'))) {
  for (const [, name] of textOf(file).matchAll(/^(?:export )?(?:interface|type|class) (\w+)/gm)) {
    if (owners.has(name)) faults.push(`${name} is a type of both src/${owners.get(name)} and src/${file}`);
    owners.set(name, file);
  }
}

console.log(faults.join('\n') || `The imports of ${files.length} files follow the layers.`);
process.exitCode = faults.length > 0 || files.length === 0 ? 1 : 0;
