// Runs a build that is a command which starts a server, and sends it each payload as a request.

import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Result } from '../../judge/result.js';
import { FourcellError, messageOf } from '../../problems/error.js';
import { elapsedMs, withDeadline } from '../../process/clock.js';
import { appendLastError } from '../../process/last-words.js';
import { type Program, startProgram } from '../../process/program.js';
import { describeLaunch, type Input, payloadText, type Runner, readEachWith, type Setting } from '../runner.js';
import { LOOPBACK } from './loopback.js';
import { sendRequest, type ViaRequest } from './send-request.js';

/** Added to the time limit for a server to start listening. */
const BOOT_MS = 5000;
/** After a dropped connection, how long to wait for the server to exit and print its error. */
const EXIT_WAIT_MS = 500;

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

const hasExited = ({ process }: Program): boolean => process.exitCode !== null || process.signalCode !== null;

/** After a lost call, the caller must kill the server's process group. `isolatedRunner` does that. */
export function commandServerRunner(argv: string[], via: ViaRequest, port: number, setting: Setting): Runner {
  const { name, dir, timeoutMs, hangs } = setting;
  let server: Program;

  /** Says how the server exited, or gives `reasonIfAlive`. The last error in its stderr is appended. */
  const describeFailure = async (reasonIfAlive: string): Promise<string> => {
    const reason = hasExited(server) ? `its process ${(await server.ended).how}` : reasonIfAlive;
    return appendLastError(reason, server.stderr(), dir);
  };

  const start = async (): Promise<void> => {
    server = await startProgram(describeLaunch(argv, setting));
    server.process.stdout.pipe(process.stderr, { end: false });
    const deadline = elapsedMs() + timeoutMs + BOOT_MS;
    while (!(await isListening(port))) {
      if (hasExited(server) || elapsedMs() > deadline) {
        const reason = await describeFailure(`it did not listen within ${timeoutMs + BOOT_MS} ms`);
        const hint = `It must listen on {port} at ${LOOPBACK}, and keep running. If it is only slow, raise timeoutMs.`;
        throw new FourcellError('cannot-start', `${name} cannot be started: ${reason}`, hint);
      }
      await sleep(20);
    }
  };

  const readOne = async (input: Input): Promise<Result> => {
    if (hasExited(server)) await start();
    try {
      // Each payload gets a new connection, because a server may close an idle one just as it is reused.
      const result = await withDeadline(sendRequest(via, payloadText(input), { port, agent: false, dir }), timeoutMs);
      if (!result) return hangs.lost(await describeFailure(`it gave no answer within ${timeoutMs} ms`));
      hangs.answered();
      return result;
    } catch (thrown) {
      await withDeadline(server.ended, EXIT_WAIT_MS);
      return hangs.lost(await describeFailure(`it did not answer (${messageOf(thrown)})`));
    }
  };

  return { start, read: readEachWith(readOne), dispose: async () => server.kill() };
}
