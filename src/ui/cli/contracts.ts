// The `diff` and `verify` commands, which check schemas and payloads and run no build.

import type { VerifiedCase } from '../../commands/verify/tally.js';
import {
  type Contract,
  loadSchemaContract,
  loadToolsContract,
  makeVersionContract,
  verifyInputs,
  verifyProducers,
} from '../../commands/verify/verify.js';
import type { DiffOptions } from '../../schema/diff/answer.js';
import { diffSources } from '../../schema/diff/diff-schemas.js';
import type { Answer } from '../report/answers.js';
import type { Call } from './call.js';
import { usageError } from './flags.js';
import { loadCallProject } from './matrix.js';

export async function diff({ args, flags, note }: Call<DiffOptions>): Promise<Answer> {
  const warnings = new Set<string>();
  const answer = diffSources(args[0] as string, args[1] as string, flags, (warning) => warnings.add(warning));
  for (const warning of warnings) note(`warning: ${warning}`);
  return answer;
}

type VerifyCall = Call<{ schema?: string; as?: string; tools?: string }>;

function loadContract(call: VerifyCall, warn: (text: string) => void): Contract {
  const { schema, as, tools } = call.flags;
  if (schema !== undefined) return loadSchemaContract(schema, warn);
  if (tools !== undefined) return loadToolsContract(tools, warn);
  return makeVersionContract(loadCallProject(call), as as string);
}

export async function verify(call: VerifyCall): Promise<Answer> {
  const { args, program, flags, io } = call;
  call.verified = [];
  const onCase = flags.out === undefined ? undefined : (found: VerifiedCase): void => void call.verified?.push(found);
  const options = { onCase, onOutput: call.session.onOutput };
  const contracts = [flags.schema, flags.as, flags.tools].filter((flag) => flag !== undefined).length;
  if (contracts === 0 && args.length === 0 && !program) return verifyProducers(loadCallProject(call), options);
  if (contracts !== 1) {
    const hint = 'Give one of them; or no arguments at all, to check the producers of the matrix file.';
    throw usageError('verify needs exactly one of --schema, --as and --tools', hint);
  }
  const hint = 'Name files or folders, - for stdin, or a command after --.';
  if (program && args.length > 0) throw usageError('verify takes files or a command, not both', hint);
  if (args.length === 0 && !program?.[0]) throw usageError('there is nothing to verify', hint);
  const warn = (text: string): void => call.note(`warning: ${text}`);
  const inputs = program ? { argv: program } : { paths: args, stdin: io.stdin };
  return verifyInputs(loadContract(call, warn), inputs, { ...options, warn });
}
