import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'yaml';
import { CLI, folder, ROOT } from '../support/folder.js';

export const yamlAt = (path) => parse(readFileSync(join(ROOT, path), 'utf8'));
export const ACTION = yamlAt('action.yml');

/** A repository as npm leaves it once it has installed the package. */
export function installed(files) {
  const place = folder({ '.gitignore': 'node_modules\n', ...files });
  mkdirSync(place.path('node_modules/.bin'), { recursive: true });
  symlinkSync(ROOT, place.path('node_modules/fourcell'));
  symlinkSync(CLI, place.path('node_modules/.bin/fourcell'));
  return place;
}

/** Fills in `${{ a.b }}` from `values`, by its whole name. One that is not there is a mistake in the recipe. */
function filled(texts = {}, values) {
  const fill = (_, name) => {
    if (!(name in values)) throw new Error(`nothing gives ${name}`);
    return values[name];
  };
  return Object.fromEntries(
    Object.entries(texts).map(([key, text]) => [key, `${text}`.replace(/\${{ (.*?) }}/g, fill)]),
  );
}

/** Runs a script with the options that GitHub gives bash. */
export function bash(cwd, script, env) {
  const { status, stdout, stderr } = spawnSync('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', script], {
    cwd,
    env: { PATH: process.env.PATH, FOURCELL_RUNS: '20', FOURCELL_JOBS: '1', ...env },
    encoding: 'utf8',
  });
  return { code: status, stdout, stderr };
}

/** Runs the action's one step in a repository, as a runner would. */
export function act(place, inputs = {}) {
  const [step] = ACTION.runs.steps;
  const values = Object.fromEntries(
    Object.entries(ACTION.inputs).map(([name, input]) => [`inputs.${name}`, inputs[name] ?? input.default ?? '']),
  );
  const { cwd } = filled({ cwd: step['working-directory'] }, values);
  return bash(resolve(place.dir, cwd), step.run, {
    ...filled(step.env, values),
    GITHUB_ACTIONS: 'true',
    GITHUB_WORKSPACE: place.dir,
    GITHUB_ACTION_PATH: place.path('node_modules/fourcell'),
  });
}

/** Runs the steps of a workflow's job that call Fourcell, up to the first that fails, and gives that one's result. */
export function runJob(place, { steps }, values = {}) {
  let last = { code: -1, stdout: '', stderr: 'no step calls Fourcell' };
  for (const step of steps) {
    if (step.uses === './node_modules/fourcell') last = act(place, filled(step.with, values));
    else if (step.run?.includes('fourcell')) last = bash(place.dir, step.run, filled(step.env, values));
    else continue;
    if (last.code !== 0) break;
  }
  return last;
}
