import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import type { Result } from '../../judge/result.js';
import { FourcellError, messageOf } from '../../problems/error.js';
import { setTimeout } from '../../process/clock.js';
import type { Entry } from '../../project/project.js';
import { loaderFor, type UserFunction } from '../load-export.js';
import { functionRunner } from '../module.js';
import type { Runner, Setting } from '../runner.js';
import { asListener, type Listener } from './as-listener.js';
import { LOOPBACK, listen } from './loopback.js';
import { sendRequest, type ViaRequest } from './send-request.js';

/** Moves each server that a module starts to a free port on loopback. Resolves with the first. */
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
  const exported = await loaderFor(setting).value(entry, member.length === 0);
  const find = async (): Promise<Listener | undefined> => {
    const listener = await asListener(exported, member.at(-1));
    if (listener || member.length > 0) return listener;
    // A main file exports nothing, and may connect to its database before it listens.
    return asListener(
      await Promise.race([started, new Promise((resume) => setTimeout(resume, timeoutMs).unref())]),
      undefined,
    );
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

/** Serves a module's app over a real socket, so that its body parsers and middleware all run. It lasts as its process does. */
export function moduleServer(entry: Entry, via: ViaRequest, port: number, setting: Setting): Runner {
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
