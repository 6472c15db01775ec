// Sets up the masking of credentials in a child process, where readings are masked before they are judged.

import { addSecretVariables, maskValue } from '../problems/secrets.js';
import { codesOf, type Project } from '../project/project.js';
import { addSecretsOfCode } from '../project/read-delivery.js';

/** Registers the matrix file's secrets in this process. Only the parent registered them, as it read the file. */
export function addSecretsOfProject(project: Project): void {
  for (const code of codesOf(project)) addSecretsOfCode(code);
}

/** Masks each `expect` too, so that it still equals a masked reading. Call it after the builds have loaded. */
export function maskExpectations(project: Project): void {
  // A module may have read a `.env` file as it loaded.
  addSecretVariables(process.env);
  for (const scenario of project.scenarios) scenario.expect = maskValue(scenario.expect);
}
