// Loads the project that a command works on, and makes the options for running its builds.
import { resolve } from 'node:path';
import type { SessionOptions } from '../../engine/checks/session.js';
import { loadProject } from '../../project/load.js';
import type { Project } from '../../project/project.js';
import { selectConsumers } from '../../project/select-consumers.js';
import { escapeCiCommands, escapeControlsInLines } from '../report/escape.js';
import { type Call, readSetting } from './call.js';

export function findMatrixFile({ flags, io }: Call): string {
  return readSetting(flags.config, io, 'CONFIG') ?? 'matrix.yaml';
}

/** Loads the call's matrix file, prints its warnings, and keeps only the consumers that `--consumer` names. */
export function loadCallProject(call: Call): Project {
  const project = loadProject(findMatrixFile(call));
  for (const warning of project.warnings) call.note(`warning: ${warning}`);
  // Now that the inputs are known, the old reports can go. A command that is killed then leaves no old verdict.
  call.reports.addInputs(project.files.map(({ path }) => resolve(project.dir, path)));
  call.reports.removeOldReports();
  if (!call.flags.consumer) return project;
  const selected = selectConsumers(project, call.flags.consumer);
  call.consumersLeftOut = selected.consumersLeftOut;
  return selected;
}

export function makeSessionOptions({ flags, io }: Call): SessionOptions {
  const onOutput = (line: string): void => void io.stderr.write(`${escapeCiCommands(escapeControlsInLines(line))}\n`);
  return { asOf: readSetting(flags.asOf, io, 'AS_OF'), onOutput: flags.verbose ? onOutput : undefined };
}
