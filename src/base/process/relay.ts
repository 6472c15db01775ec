import { type MessagePort, workerData } from 'node:worker_threads';
import { parseMessage } from '../json/text.js';
import type { FourcellError } from '../problems/error.js';
import { getErrorMessage } from '../problems/error.js';
import { Pool } from './pool.js';
import { DEFAULT_POLICY } from './sandbox.js';

/** After this long with no call the child goes, so that a later one finds the code as it is then. */
const IDLE_MS = 1000;

/** The thread behind `callExport`. It passes each call to a child, and wakes the caller with the answer. */
export function relayCalls(): void {
  const { port, answered }: { port: MessagePort; answered: Int32Array } = workerData;
  let pool: Pool | undefined;
  let idle: NodeJS.Timeout | undefined;
  let isPoolOff = false;
  const closePool = (): void => {
    pool?.close();
    pool = undefined;
  };
  port.on('message', async ({ call, isOff }: { call: string; isOff: boolean }) => {
    clearTimeout(idle);
    if (isOff !== isPoolOff) closePool();
    isPoolOff = isOff;
    pool ??= new Pool(null, undefined, { sandbox: !isOff && DEFAULT_POLICY });
    try {
      port.postMessage({ returned: JSON.parse((await pool.run<string>('call', parseMessage(call))).output) });
    } catch (thrown) {
      port.postMessage({ ...(thrown as FourcellError), message: getErrorMessage(thrown) });
    }
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
    idle = setTimeout(closePool, IDLE_MS);
  });
}
