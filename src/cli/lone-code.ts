import type { LoneCode } from '../impact/samples/old-code.js';
import { tryParseJson } from '../json/parse.js';
import { FourcellError } from '../problems/error.js';
import type { Call } from './call.js';

export interface CodeFlags {
  module?: string;
  context?: string;
  ignore?: string[];
  via?: string;
  effects?: boolean;
}

/** The code that `--module` or `--` names. Undefined if neither is given. */
export function loneCodeOf({ flags, program }: Call<CodeFlags>): LoneCode | undefined {
  const { module, context, ignore, via, effects } = flags;
  const usage = (message: string, hint: string): FourcellError => new FourcellError('usage', message, hint);
  if (module !== undefined && program)
    throw usage('--module and a command after -- exclude each other', 'Keep one of them.');
  if (program?.length === 0) throw usage('there is no command after --', 'Add the program and its arguments.');
  if (module === undefined && !program) {
    if ([context, ignore, via, effects].every((flag) => flag === undefined)) return undefined;
    throw usage(
      'these flags describe code that is named on the command line',
      'Add --module FILE or -- COMMAND, or say it in the matrix file.',
    );
  }
  if (flags.consumer) throw usage('--consumer names a consumer of a matrix file', 'Leave it out, or name no code.');
  const parsed = context === undefined ? undefined : tryParseJson(context, true);
  if (context !== undefined && parsed === undefined)
    throw usage('--context is not JSON', `Write it as --context '{"budget":1000}'.`);
  // A command learns its port, and where to send its calls, as most servers do.
  const env =
    program && (via !== undefined || effects)
      ? { ...(via !== undefined && { PORT: '{port}' }), ...(effects && { FOURCELL_URL: '{url}' }) }
      : undefined;
  const consumer = {
    ignore,
    env,
    via: via === undefined ? undefined : { request: via },
    effects: effects ? { calls: true } : undefined,
  };
  return { build: { module, command: program }, consumer, context: parsed };
}
