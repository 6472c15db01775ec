// Applies the masking of credentials to what builds say, before it is judged.

import { addSecretVariables, maskValue } from '../problems/secrets.js';
import type { Project } from '../project/project.js';
import { codesOf } from '../project/project.js';
import { addSecretsOfCode } from '../project/read-delivery.js';

/** Tells a child process the secrets of the matrix file, which only its parent has read. */
export function addSecretsOfProject(project: Project): void {
  for (const code of codesOf(project)) addSecretsOfCode(code);
}

/** Readings are masked, so what they are compared with must be too. Call it once the builds have loaded. */
export function maskExpectations(project: Project): void {
  // A module may have read a `.env` file as it loaded.
  addSecretVariables(process.env);
  for (const scenario of project.scenarios) scenario.expect = maskValue(scenario.expect);
}
