import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Result } from '../../judge/result.js';
import { FourcellError, messageOf } from '../../problems/error.js';
import { clearTimeout, elapsedMs, setTimeout } from '../../process/clock.js';
import { lastWords } from '../../process/last-words.js';
import { type Program, startProgram } from '../../process/program.js';
import { type Input, launchOf, type Runner, type Setting, textOf } from '../runner.js';
import { LOOPBACK } from './loopback.js';
import { sendRequest, type ViaRequest } from './send-request.js';

/** Added to the time limit for a server to start listening. */
const BOOT_MS = 5000;
/** How long a server that has dropped a connection gets to finish dying, and to say why. */
const DYING_MS = 500;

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

/** Starts a server once, and sends it each payload. After a lost call, whoever runs this must end its process group. */
export function commandServer(argv: string[], via: ViaRequest, port: number, setting: Setting): Runner {
  const { name, dir, timeoutMs, hangs } = setting;
  let server: Program;

  /** How it ended, or else `otherwise`; and the end of its stderr. */
  const failure = async (otherwise: string): Promise<string> => {
    const reason = hasExited(server) ? `its process ${(await server.ended).how}` : otherwise;
    return [reason, lastWords(server.stderr(), dir)].filter(Boolean).join(': ');
  };

  const start = async (): Promise<void> => {
    server = await startProgram(launchOf(argv, setting));
    server.process.stdout.pipe(process.stderr, { end: false });
    const deadline = elapsedMs() + timeoutMs + BOOT_MS;
    while (!(await isListening(port))) {
      if (hasExited(server) || elapsedMs() > deadline) {
        const reason = await failure(`it did not listen within ${timeoutMs + BOOT_MS} ms`);
        const hint = `It must listen on {port} at ${LOOPBACK}, and keep running. If it is only slow, raise timeoutMs.`;
        throw new FourcellError('cannot-start', `${name} cannot be started: ${reason}`, hint);
      }
      await sleep(20);
    }
  };

  const readOne = async (input: Input): Promise<Result> => {
    if (hasExited(server)) await start();
    let timer: NodeJS.Timeout | undefined;
    try {
      const late = new Promise<undefined>((resolve) => {
        timer = setTimeout(() => resolve(undefined), timeoutMs);
      });
      // A connection for each payload: a server may close an idle one just as it is used again.
      const result = await Promise.race([sendRequest(via, textOf(input), { port, agent: false, dir }), late]);
      if (!result) return hangs.lost(await failure(`it gave no answer within ${timeoutMs} ms`));
      hangs.answered();
      return result;
    } catch (thrown) {
      await Promise.race([server.ended, sleep(DYING_MS)]);
      return hangs.lost(await failure(`it did not answer (${messageOf(thrown)})`));
    } finally {
      clearTimeout(timer);
    }
  };

  return {
    start,
    dispose: async () => server.kill(),
    async read(inputs) {
      const results: Result[] = [];
      for (const input of inputs) results.push(await readOne(input));
      return results;
    },
  };
}
