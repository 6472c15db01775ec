// Runs a build that is a module which exports or starts a server, and sends it each payload as a request.

import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import type { Result } from '../../judge/result.js';
import { FourcellError, messageOf } from '../../problems/error.js';
import { withDeadline } from '../../process/clock.js';
import type { Entry } from '../../project/project.js';
import { loadValue, type UserFunction } from '../load-export.js';
import { functionRunner } from '../module.js';
import type { Runner, Setting } from '../runner.js';
import { type Listener, toListener } from './as-listener.js';
import { LOOPBACK, listen } from './loopback.js';
import { sendRequest, type ViaRequest } from './send-request.js';

/** Makes every server that a module starts listen on a free loopback port. Resolves with the first such server. */
function takeOverListen(): Promise<net.Server> {
  return new Promise((resolve) => {
    function onLoopback(this: net.Server, ...args: unknown[]): net.Server {
      resolve(this);
      const callback = args.find((arg) => typeof arg === 'function') as (() => void) | undefined;
      return net.Server.prototype.listen.call(this, { port: 0, host: LOOPBACK }, callback);
    }
    for (const { Server } of [http, https]) Object.assign(Server.prototype, { listen: onLoopback });
  });
}

async function loadListener(entry: Entry, setting: Setting): Promise<Listener> {
  const { name, guard, timeoutMs } = setting;
  const { file, member } = entry;
  const started = takeOverListen();
  const exported = await loadValue(entry, setting);
  const find = async (): Promise<Listener | undefined> => {
    const listener = await toListener(exported, member.at(-1));
    if (listener || member.length > 0) return listener;
    // A main file exports nothing and starts its own server, perhaps only after it has connected to a database.
    return toListener(await withDeadline(started, timeoutMs), undefined);
  };
  const listener = await guard.load(`${name}: ${file}`, 2 * timeoutMs, find).catch((thrown) => {
    throw new FourcellError('cannot-start', `${name}: ${file} cannot be loaded: ${messageOf(thrown)}`, 'Correct it.');
  });
  if (listener) return listener;
  const what =
    member.length > 0 ? `${file}#${member.join('.')} is no server` : `${file} exports no server and starts none`;
  const hint = `Name an app, an http.Server or a handler, as in ${file}#app. Or run it as a command. --verbose shows what it printed.`;
  throw new FourcellError('cannot-start', `${name}: ${what}`, hint);
}

/** The app is served over a real socket, so that its body parsers and middleware run. It stops only with the process. */
export function moduleServerRunner(entry: Entry, via: ViaRequest, port: number, setting: Setting): Runner {
  const load = async (): Promise<UserFunction> => {
    let listener: Listener;
    await listen(async (request, response) => {
      setting.guard.adopt();
      try {
        await listener(request, response);
      } catch (thrown) {
        if (!response.headersSent) response.writeHead(500).end(messageOf(thrown));
        else if (!response.writableEnded) response.destroy();
      }
    }, port);
    listener = await loadListener(entry, setting);
    const target = { port, agent: new http.Agent({ keepAlive: true }), dir: setting.dir };
    return (text) =>
      sendRequest(via, text as string, target).catch(
        (thrown): Result => ({ kind: 'error', message: `it did not answer: ${messageOf(thrown)}` }),
      );
  };
  return functionRunner({ load, asText: true, resultFor: (result) => result as Result }, setting);
}
