// Decides how the builds and adapters of a project are held.

import { FourcellError } from '../problems/error.js';
import { list } from '../problems/words.js';
import { hasSystemSandbox } from '../process/landstrip.js';
import { DEFAULT_POLICY, HELD_BY, isSandboxOff, refuseInDryRun, type SandboxPolicy } from '../process/sandbox.js';
import { type Adapter, type Build, buildsOf, type Code, type Project } from '../project/project.js';
import { capabilitiesOf } from '../runners/kinds.js';

type UserCode = Pick<Build | Adapter, 'code' | 'sandbox'> & { name: string };

function listUserCode(project: Project): UserCode[] {
  const builds = buildsOf(project).map((build) => ({ ...build, name: build.id }));
  const adapters = project.adapters.map((adapter) => ({ ...adapter, name: `adapter ${adapter.name}` }));
  return [...builds, ...adapters].filter(({ code }) => code.kind !== 'builtin');
}

function isJavaScript(code: Code): boolean {
  if (code.kind === 'delivered') return code.via?.kind !== 'program' && isJavaScript(code.code);
  return code.kind === 'module' || code.kind === 'model';
}

/**
 * The policy of the child that runs a project's tasks. Usually one sandbox holds it and all the builds in it. Where
 * builds have policies of their own it is not held itself, and each build that must be gets a process of its own.
 */
export function chooseChildPolicy(project: Project): SandboxPolicy {
  const all = listUserCode(project);
  for (const { name, sandbox } of all) if (sandbox === false || isSandboxOff()) refuseInDryRun(name);
  if (isSandboxOff() || HELD_BY) return false;
  const isAllDefault = all.every(({ sandbox }) => sandbox === undefined);
  if (hasSystemSandbox()) return isAllDefault && DEFAULT_POLICY;

  const unholdable = all.find(({ code, sandbox }) => sandbox !== false && !isJavaScript(code));
  if (unholdable) {
    const message = `${unholdable.name} is no JavaScript module, and this machine has no sandbox to hold it`;
    const hint =
      'Use Linux 5.13 or later with Landlock, or macOS, and install optional packages. If it has no side effects, set "sandbox: false" on it, or pass --no-sandbox.';
    throw new FourcellError('cannot-start', message, hint);
  }
  // Under Node's permission flag, the child could not start the process that such a build needs.
  return isAllDefault && !all.some(({ code }) => capabilitiesOf(code).needsOwnProcess) && DEFAULT_POLICY;
}

/** The open risks that name what runs outside the sandbox, if anything does. */
export function listSandboxRisks(project: Project): { code: string; message: string }[] {
  const all = listUserCode(project);
  const free = all.filter(({ sandbox }) => isSandboxOff() || sandbox === false);
  const held = all.filter((code) => !free.includes(code));
  const listNames = (codes: UserCode[]): string => list(codes.map(({ name }) => name));
  const messages: string[] = [];
  if (free.length > 0)
    messages.push(`${listNames(free)} ran outside the sandbox, so any files and connections were real`);
  if (held.length > 0 && !hasSystemSandbox())
    messages.push(`this machine has no sandbox, so only Node's own checks held ${listNames(held)}`);
  return messages.map((message) => ({ code: 'no-sandbox', message }));
}
