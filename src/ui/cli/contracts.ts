// The `diff` and `verify` commands, which check schemas and payloads and run no build.

import { resolve } from 'node:path';
import { displayPath } from '../../base/files/read.js';
import { writeWhole } from '../../base/files/write.js';
import { FourcellError } from '../../base/problems/error.js';
import { maskValue } from '../../base/problems/secrets.js';
import type { ProducerOptions } from '../../commands/verify/producers.js';
import type { VerifiedCase, VerifyAnswer } from '../../commands/verify/tally.js';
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
import { renderVerifyJunit } from '../report/test-cases.js';
import { type Call, readSetting } from './call.js';
import { announceToActions, loadCallProject, makeSessionOptions, publish } from './project.js';

export async function diff(call: Call<DiffOptions & { out?: string }>): Promise<Answer> {
  const { args, flags, io } = call;
  const out = readSetting(flags.out, io, 'OUT');
  const warnings = new Set<string>();
  const found = diffSources(args[0] as string, args[1] as string, flags, (warning) => warnings.add(warning));
  for (const warning of warnings) call.note(`warning: ${warning}`);
  return { ...found, written: await publish(call, undefined, found, out) };
}

type VerifyCall = Call<{ schema?: string; as?: string; tools?: string; out?: string }>;

function loadContract(call: VerifyCall, warn: (text: string) => void): Contract {
  const { schema, as, tools } = call.flags;
  if (schema !== undefined) return loadSchemaContract(schema, warn);
  return tools === undefined
    ? makeVersionContract(loadCallProject(call), as as string)
    : loadToolsContract(tools, warn);
}

function runVerify(call: VerifyCall, options: ProducerOptions): Promise<VerifyAnswer> {
  const { args, program, flags, io } = call;
  const contracts = [flags.schema, flags.as, flags.tools].filter((flag) => flag !== undefined).length;
  const hasInput = args.length > 0 || program !== undefined;
  if (contracts === 0 && !hasInput) return verifyProducers(loadCallProject(call), options);
  if (contracts !== 1) {
    const hint = 'Give one of them; or no arguments at all, to check the producers of the matrix file.';
    throw new FourcellError('usage', 'verify needs exactly one of --schema, --as and --tools', hint);
  }
  if (!hasInput || (program && (args.length > 0 || !program[0]))) {
    const message =
      hasInput && args.length > 0 ? 'verify takes files or a command, not both' : 'there is nothing to verify';
    throw new FourcellError('usage', message, 'Name files or folders, - for stdin, or a command after --.');
  }
  const warn = (text: string): void => call.note(`warning: ${text}`);
  const inputs = program ? { argv: program } : { paths: args, stdin: io.stdin };
  return verifyInputs(loadContract(call, warn), inputs, { ...options, warn });
}

/** The `verify` command: picks the contract and the inputs from the flags, and writes the JUnit report. */
export async function verify(call: VerifyCall): Promise<Answer> {
  const out = readSetting(call.flags.out, call.io, 'OUT');
  const cases: VerifiedCase[] = [];
  const onCase = out === undefined ? undefined : (found: VerifiedCase): void => void cases.push(found);
  const answer = await runVerify(call, { onCase, onOutput: makeSessionOptions(call).onOutput });
  if (out !== undefined) {
    const file = resolve(out, 'verify.junit.xml');
    if (!call.flags.dryRun) writeWhole(file, renderVerifyJunit(maskValue(cases)));
    answer.written = [displayPath(file)];
  }
  await announceToActions(call, undefined, answer);
  return answer;
}
