import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';
import { readExplanations } from '../src/base/problems/catalogue.js';
import { CATEGORIES } from '../src/commands/replay/ledger.js';
import { COMMANDS, COMMON_FLAGS } from '../src/ui/cli/commands.js';
import { CLI, fourcell, plainEnv, ROOT } from './support/cli.js';
import { folder, lacks } from './support/folder.js';
import { sidesOf, stepsIn } from './support/manual.js';

const EXAMPLE = ['matrix.yaml', 'fourcell.lock', 'schemas', 'consumers', 'adapters', 'fixtures', 'traces'];
const PAGES = globSync(['README.md', 'CHANGELOG.md', 'docs/*.md', '{bench,examples/*}/README.md'], {
  cwd: ROOT,
}).sort();
const read = (name) => readFileSync(join(ROOT, name), 'utf8');
const GIT_USER = {
  GIT_AUTHOR_NAME: 'Reader',
  GIT_AUTHOR_EMAIL: 'reader@example.com',
  GIT_COMMITTER_NAME: 'Reader',
  GIT_COMMITTER_EMAIL: 'reader@example.com',
  GIT_CONFIG_GLOBAL: '/dev/null',
};

function copyOf(name) {
  const place = folder();
  if (name === '.') for (const part of EXAMPLE) cpSync(join(ROOT, part), place.path(part), { recursive: true });
  else if (name !== 'empty') cpSync(join(ROOT, name), place.dir, { recursive: true });
  return place;
}

/** A line of plain words needs no shell. */
async function shell(line, cwd) {
  const [, words] = /^(?:npx )?fourcell ([\w ./-]+?) *(?: # .*)?$/.exec(line) ?? [];
  if (words) return fourcell(cwd, words.split(/ +/));
  const script = `fourcell() { "$NODE" "$CLI" "$@"; }; npx() { "$@"; }; set -o pipefail; ${line}`;
  const env = { ...plainEnv(), ...GIT_USER, NODE: process.execPath, CLI };
  const { status, stdout, stderr } = spawnSync('bash', ['-c', script], { cwd, env, encoding: 'utf8' });
  return { code: status, stdout, stderr };
}

const anchorsOf = (page) =>
  [...page.replace(/^```.*?^```/gms, '').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe.each(PAGES)('%s', (name) => {
  const page = read(name);
  const steps = stepsIn(page);
  const absent = [/jq/.test(name) && 'jq', /python/.test(name) && 'python3'].find(
    (program) => program && lacks(program),
  );

  if (steps.length > 0) {
    it.skipIf(absent)(`does what it says${absent ? ` (needs ${absent})` : ''}`, { tags: 'slow' }, async () => {
      let [place, output] = [copyOf(name.startsWith('examples/') ? dirname(name) : '.'), ''];
      for (const step of steps) {
        if (step.kind === 'in') place = copyOf(step.folder);
        else if (step.kind === 'elsewhere') expect(existsSync(join(ROOT, step.test)), step.test).toBe(true);
        else if (step.kind === 'file') place.write({ [step.name]: step.body });
        else if (step.kind === 'prints') for (const line of step.lines) expect(output).toContain(line);
        else if (step.kind === 'edit') {
          for (const [before, after] of step.hunks.map(sidesOf)) {
            expect(place.read(step.name).split(before), before).toHaveLength(2);
            place.write({ [step.name]: place.read(step.name).replace(before, () => after) });
          }
        } else {
          const { code, stdout, stderr } = await shell(step.line, place.dir);
          output = stdout + stderr;
          expect(code, `${step.line}\n${output}`).toBe(step.code);
        }
      }
    });
  }

  it('links only to what exists', () => {
    const links = [...page.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
    const broken = links.filter(([, path, anchor]) => {
      const target = path === '' ? name : join(dirname(name), path);
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(read(target)).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

it('names every command, and every flag that all commands take', () => {
  const manual = read('docs/commands.md');
  const commands = COMMANDS.map(({ usage }) => `\`${usage.split(' ')[0]}\``);
  const flags = Object.keys(COMMON_FLAGS).map((flag) => /--[a-z-]+/.exec(flag)[0]);
  expect([...commands, ...flags].filter((name) => !manual.includes(name))).toEqual([]);
});

/** The codes that the source can give to a finding, a risk, a blind spot or a problem of `verify`. */
function codesInSource() {
  // In these folders a `code` is something else: an error's, a question of `init`, or a user's code.
  const ignore = ['src/{ui/cli,commands/init,base/process,project,ui/report}/**'];
  const source = globSync('src/**/*.ts', { cwd: ROOT, ignore }).map(read).join('\n');
  const places = [
    /\bcode: ([^,\n]*)/g,
    /\b(?:makeGeneralFinding|makeRootIssue|fail)\(\s*('.*?')/g,
    /\bmakeCellFinding\(\s*\w+,\s*('.*?')/g,
    /\.addProblem\([^;]*?,\s+('[a-z-]+')/g,
    /\btype IssueCode =([^;]*)/g,
  ];
  const written = places.flatMap((place) => [...source.matchAll(place)].map(([, text]) => text)).join(' ');
  const [problems] = /^const PROBLEMS = \{.*?^\}/ms.exec(read('src/base/problems/catalogue.ts'));
  const found = [...written.matchAll(/(?<!\[)'([a-z][a-z-]*)'/g), ...problems.matchAll(/^ {2}'?([a-z-]+)'?: \{/gm)];
  const setAside = CATEGORIES.map((name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
  return [...new Set([...found.map(([, code]) => code), ...setAside, 'denied', 'denied-connection'])].sort();
}

it('explains every code of the source, and no other, in over 200 characters', () => {
  const entries = [...readExplanations()];
  expect(entries.map(([code]) => code).sort()).toEqual(codesInSource());
  expect(entries.filter(([, text]) => text.length <= 200).map(([code]) => code)).toEqual([]);
});

it('lists every page in the README', () => {
  const readme = read('README.md');
  expect(PAGES.filter((name) => name.startsWith('docs/') && !readme.includes(`](${name})`))).toEqual([]);
});
