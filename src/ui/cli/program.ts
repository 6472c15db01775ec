// Parses the command line, runs the command, and prints its answer or its error.

import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { stringify } from '../../base/json/text.js';
import { FourcellError, getErrorMessage } from '../../base/problems/error.js';
import { addSecretVariables, maskText } from '../../base/problems/secrets.js';
import { startSpareChild } from '../../base/process/child-process.js';
import { runInMode } from '../../base/process/sandbox.js';
import type { Answer } from '../report/answers.js';
import { chooseStyle, escapeForLog, escapeJsonControls } from '../report/escape.js';
import { type Call, type Io, startProgress } from './call.js';
import { COMMANDS, COMMON_FLAGS, type CommandSpec } from './commands.js';
import { type GivenFlags, readFlags, usageError } from './flags.js';
import { printAnswer, publish } from './publish.js';
import { ReportFolder } from './report-folder.js';

const HELP_WIDTH = 80;

interface Parsed {
  spec: CommandSpec;
  args: string[];
  given: GivenFlags;
}

const getName = ({ usage }: CommandSpec): string => usage.split(' ')[0] as string;

function addFlags(command: Command, flags: Readonly<Record<string, string>> = {}): void {
  for (const [flag, description] of Object.entries(flags)) {
    if (!flag.endsWith('...')) command.option(flag, description);
    else command.option(flag.slice(0, -3), description, (value, earlier: string[] = []) => [...earlier, value]);
  }
}

/** The answer of `--help` or `--version` with `--json`. */
function describeProgram(help: string | undefined): object {
  const answer = { fourcell: 1, ok: true, version: manifest.version };
  if (help === undefined) return { ...answer, command: 'version' };
  const commands = COMMANDS.map((spec) => {
    const { usage, summary, flags = {}, examples } = spec;
    return { name: getName(spec), usage, summary, flags, examples };
  });
  return { ...answer, command: 'help', text: help, flags: COMMON_FLAGS, commands };
}

/** Undefined if the call only asked for help or the version. */
function parse(words: string[], io: Io): Parsed | undefined {
  let parsed: Parsed | undefined;
  let usage = '';
  let help = '';
  const program = new Command('fourcell')
    .description('Test that every consumer still reads the same meaning after a JSON payload migration.')
    .version(manifest.version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'show help')
    .helpCommand('help [command]', 'show help for a command')
    .exitOverride()
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({
      writeOut: (text) => (help += text),
      writeErr: (text) => (usage += text),
      outputError: () => {},
    });
  addFlags(program, COMMON_FLAGS);
  for (const spec of COMMANDS) {
    const command = program.command(spec.usage).description(spec.summary);
    addFlags(command, spec.flags);
    command.addHelpText('after', `\nExamples:\n${spec.examples.map((example) => `  fourcell ${example}`).join('\n')}`);
    for (const paragraph of spec.details ?? []) {
      command.addHelpText('after', () => `\n${command.createHelp().boxWrap(paragraph, HELP_WIDTH)}`);
    }
    command.action(() => {
      parsed = { spec, args: command.args, given: command.optsWithGlobals() };
    });
  }
  try {
    program.parse(words, { from: 'user' });
  } catch (thrown) {
    if (!(thrown instanceof CommanderError)) throw thrown;
    if (thrown.exitCode === 0) {
      const answer = describeProgram(thrown.code === 'commander.version' ? undefined : help);
      io.stdout.write(words.includes('--json') ? `${stringify(answer)}\n` : help);
      return undefined;
    }
    if (thrown.code === 'commander.help') {
      if (!words.includes('--json')) io.stderr.write(`${usage}\n`);
      throw usageError('no command was given', 'Start with "fourcell init", or see "fourcell --help".');
    }
    const [message = '', suggestion] = thrown.message.replace(/^error: /, '').split('\n');
    const name = program.commands.find((command) => words.includes(command.name()))?.name();
    const hint = suggestion?.slice(1, -1) ?? `See "fourcell ${name ? `${name} ` : ''}--help".`;
    throw usageError(message, hint);
  }
  return parsed;
}

/** Says why a command could not do its job, and returns its exit code. */
export function printError(thrown: unknown, words: string[], io: Io): number {
  const bugHint = 'This is a bug in Fourcell. --verbose shows where it happened.';
  const error =
    thrown instanceof FourcellError ? thrown : new FourcellError('internal', getErrorMessage(thrown), bugHint);
  if (error !== thrown && words.some((word) => word === '--verbose' || word === '-v')) {
    io.stderr.write(`${escapeForLog(maskText(String((thrown as Error).stack)))}\n`);
  }
  const { message, code, hint } = error;
  const json = escapeJsonControls(stringify({ error: message, code, hint }));
  const prose = `${chooseStyle(io.stderr, io.env).red('error:')} ${escapeForLog(`${message}\n${hint}`)}`;
  io.stderr.write(`${words.includes('--json') ? json : prose}\n`);
  return error.exitCode;
}

/** Runs the command and publishes its answer. If it cannot, it leaves no report of an earlier run. */
async function runCommand(spec: CommandSpec, call: Call, badFlag: FourcellError | undefined): Promise<Answer> {
  const { args, flags, reports } = call;
  const dropSpare = spec.runsBuilds ? startSpareChild(flags.verbose === true) : undefined;
  try {
    // Any argument or value of a flag may name an input, and may end in a pointer, as in `api.json#/Quote`.
    const words = [...args, ...Object.values(flags).flat()].filter((word) => typeof word === 'string');
    reports.addInputs(words.flatMap((word) => [word, word.replace(/#.*/, '')]));
    if (flags.out !== undefined) reports.choose(flags.out);
    if (badFlag) throw badFlag;
    const command = await spec.load();
    return await publish(call, await command(call as Call<never>).finally(call.progress.clear));
  } catch (thrown) {
    reports.removeOldReports();
    throw thrown;
  } finally {
    call.progress.stop();
    dropSpare?.();
  }
}

/** The whole command line, as a function from arguments and streams to an exit code. */
export async function runCli(argv: string[], io: Io): Promise<number> {
  addSecretVariables(io.env);
  const dashes = argv.indexOf('--');
  const words = dashes < 0 ? argv : argv.slice(0, dashes);
  const program = dashes < 0 ? undefined : argv.slice(dashes + 1);
  try {
    const parsed = parse(words, io);
    if (!parsed) return 0;
    const { spec, args, given } = parsed;
    if (program && !spec.takesProgram) throw usageError(`${getName(spec)} takes no command after --`, 'Remove the --.');
    const { flags, fault } = readFlags(Object.keys({ ...COMMON_FLAGS, ...spec.flags }), given, io.env);
    const log = (text: string): void => void io.stderr.write(`${escapeForLog(text)}\n`);
    // With --json a failure must be all that stderr holds, so warnings wait for the answer.
    const laterWarnings: string[] = [];
    const note = (text: string): void => {
      if (flags.quiet) return;
      if (!flags.json || flags.verbose) log(maskText(text));
      else if (text.startsWith('warning: ')) laterWarnings.push(maskText(text));
    };
    const session = { asOf: flags.asOf, onOutput: flags.verbose ? log : undefined };
    const progress = startProgress(getName(spec), { io, flags, note });
    const reports = new ReportFolder(spec.reports ?? [], flags);
    const call: Call = { args, program, flags, io, session, note, progress, reports };
    const mode = { isSandboxOff: flags.sandbox === false, isDryRun: flags.dryRun === true };
    const answer = await runInMode(mode, () => runCommand(spec, call, fault));
    for (const warning of laterWarnings) log(warning);
    await printAnswer(call, answer);
    return answer.ok ? 0 : 1;
  } catch (thrown) {
    return printError(thrown, words, io);
  }
}
