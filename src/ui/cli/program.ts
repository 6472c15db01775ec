// Parses the command line, runs the command, and prints its answer or its error.

import { resolve } from 'node:path';
import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { stringify } from '../../base/json/text.js';
import { FourcellError, getErrorMessage } from '../../base/problems/error.js';
import { addSecretVariables, maskText, maskValue } from '../../base/problems/secrets.js';
import { startSpareChild } from '../../base/process/child-process.js';
import { runInMode } from '../../base/process/sandbox.js';
import type { Answer } from '../report/answers.js';
import { CONTROL_CHARACTERS, chooseStyle, escapeCiCommands, escapeControlsInLines } from '../report/escape.js';
import { type Call, type CommonFlags, type Io, ReportGuard, readSetting, startProgress } from './call.js';
import { COMMANDS, COMMON_FLAGS, type CommandSpec } from './commands.js';
import { streamJsonAnswer } from './project.js';

const HELP_WIDTH = 80;

interface Parsed {
  spec: CommandSpec;
  args: string[];
  flags: CommonFlags;
}

function addFlags(command: Command, flags: Readonly<Record<string, string>> = {}): void {
  for (const [flag, description] of Object.entries(flags)) {
    if (!flag.endsWith('...')) command.option(flag, description);
    else command.option(flag.slice(0, -3), description, (value, earlier: string[] = []) => [...earlier, value]);
  }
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
      parsed = { spec, args: command.args, flags: command.optsWithGlobals() };
    });
  }
  try {
    program.parse(words, { from: 'user' });
  } catch (thrown) {
    if (!(thrown instanceof CommanderError)) throw thrown;
    if (thrown.exitCode === 0) {
      const commands = COMMANDS.map(({ usage: written, summary, flags = {}, examples }) => ({
        name: written.split(' ')[0],
        usage: written,
        summary,
        flags,
        examples,
      }));
      const details =
        thrown.code === 'commander.version'
          ? { command: 'version' }
          : { command: 'help', text: help, flags: COMMON_FLAGS, commands };
      io.stdout.write(
        words.includes('--json')
          ? `${stringify({ fourcell: 1, ok: true, version: manifest.version, ...details })}\n`
          : help,
      );
      return undefined;
    }
    if (thrown.code === 'commander.help') {
      if (!words.includes('--json')) io.stderr.write(`${usage}\n`);
      throw new FourcellError('usage', 'no command was given', 'Start with "fourcell init", or see "fourcell --help".');
    }
    const [message = '', suggestion] = thrown.message.replace(/^error: /, '').split('\n');
    const name = program.commands.find((command) => words.includes(command.name()))?.name();
    const hint = suggestion?.slice(1, -1) ?? `See "fourcell ${name ? `${name} ` : ''}--help".`;
    throw new FourcellError('usage', message, hint);
  }
  return parsed;
}

/** JSON leaves some control characters unescaped, and a terminal would obey them. */
function escapeJsonControls(json: string): string {
  const escaped = (c: string): string => (c === '\n' ? c : `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return escapeCiCommands(json.replace(CONTROL_CHARACTERS, escaped));
}

async function print(answer: Answer, flags: CommonFlags, { stdout, env }: Io): Promise<void> {
  if (!flags.json) {
    const { renderForTerminal } = await import('../report/terminal.js');
    return void stdout.write(escapeCiCommands(renderForTerminal(answer, chooseStyle(stdout, env), flags.dryRun)));
  }
  for (const piece of streamJsonAnswer(answer, flags, stdout.isTTY === true)) {
    await new Promise<void>((resume) => stdout.write(escapeJsonControls(piece), resume) !== false && resume());
  }
}

/** Says why a command could not do its job, and returns its exit code. */
export function printError(thrown: unknown, words: string[], io: Io): number {
  const error =
    thrown instanceof FourcellError
      ? thrown
      : new FourcellError(
          'internal',
          getErrorMessage(thrown),
          'This is a bug in Fourcell. --verbose shows where it happened.',
        );
  if (error !== thrown && words.some((word) => word === '--verbose' || word === '-v')) {
    io.stderr.write(`${escapeCiCommands(escapeControlsInLines(maskText(String((thrown as Error).stack))))}\n`);
  }
  const { message, code, hint } = error;
  const prose = `${chooseStyle(io.stderr, io.env).red('error:')} ${escapeControlsInLines(`${message}\n${hint}`)}\n`;
  io.stderr.write(
    words.includes('--json')
      ? escapeJsonControls(`${stringify({ error: message, code, hint })}\n`)
      : escapeCiCommands(prose),
  );
  return error.exitCode;
}

/** Checks, before any work is done, that the reports will replace nothing but earlier reports. */
function guardReports({ args, flags, io, reports }: Call<{ check?: unknown }>, names: readonly string[]): void {
  // One check makes no report.
  const out = flags.check === undefined ? readSetting(flags.out, io, 'OUT') : undefined;
  if (out === undefined) return;
  // Any argument or value of a flag may name an input, and may end in a pointer, as in `api.json#/Quote`.
  const words = [...args, ...Object.values(flags).flat()].filter((word) => typeof word === 'string');
  reports.addInputs(words.flatMap((word) => [word, word.replace(/#.*/, '')]));
  reports.addOutputs(names.map((name) => resolve(out, name)));
}

async function runCommand(spec: CommandSpec, given: Omit<Call, 'progress' | 'reports'>): Promise<Answer> {
  const progress = startProgress(spec.usage.split(' ')[0] as string, given);
  const call: Call = { ...given, progress, reports: new ReportGuard(given.flags) };
  try {
    if (spec.reports) guardReports(call, spec.reports);
    const command = await spec.load();
    const answer = await command(call as Call<never>);
    return call.consumersLeftOut ? Object.assign(answer, { consumersLeftOut: call.consumersLeftOut }) : answer;
  } catch (thrown) {
    call.reports.removeOldReports();
    throw thrown;
  } finally {
    progress.stop();
  }
}

/** The whole command line, as a function from arguments and streams to an exit code. */
export async function runCli(argv: string[], io: Io): Promise<number> {
  addSecretVariables(io.env);
  const dashes = argv.indexOf('--');
  const words = dashes < 0 ? argv : argv.slice(0, dashes);
  let dropSpare: (() => void) | undefined;
  try {
    const parsed = parse(words, io);
    if (!parsed) return 0;
    const { spec, args, flags } = parsed;
    const program = dashes < 0 ? undefined : argv.slice(dashes + 1);
    if (program && !spec.takesProgram) {
      throw new FourcellError('usage', `${spec.usage.split(' ')[0]} takes no command after --`, 'Remove the --.');
    }
    // With --json a failure must be all that stderr holds, so warnings wait for the answer.
    const held: string[] = [];
    const note = (text: string): void => {
      if (flags.quiet) return;
      const line = `${escapeCiCommands(escapeControlsInLines(maskText(text)))}\n`;
      if (!flags.json || flags.verbose) io.stderr.write(line);
      else if (text.startsWith('warning: ')) held.push(line);
    };
    const answer = await runInMode({ isSandboxOff: flags.sandbox === false, isDryRun: flags.dryRun === true }, () => {
      if (spec.runsBuilds) dropSpare = startSpareChild(flags.verbose === true);
      return runCommand(spec, { args, program, flags, io, note });
    });
    for (const line of held) io.stderr.write(line);
    await print(maskValue(answer), flags, io);
    return answer.ok ? 0 : 1;
  } catch (thrown) {
    return printError(thrown, words, io);
  } finally {
    dropSpare?.();
  }
}
