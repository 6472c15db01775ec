import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { soakProject } from '../../src/commands/soak/soak.js';
import { loadProject } from '../../src/project/load.js';
import { moduleOf } from '../support/projects.js';

export const PASTES = '(fare) => JSON.stringify(fare)';
export const NAMES_COST = '(fare) => `cost ${fare.cost}`';

/** A fare that gains the key `surge`, read by a model whose prompt is the function in `render`. */
export function advised(render, change = () => {}) {
  const model = { name: 'scripted', samples: 2, recordings: 'recordings' };
  const build = { render: 'prompt.mjs', handles: { v2: 'direct' } };
  const matrix = {
    fourcell: 1,
    name: 'advised',
    versions: { v1: {}, v2: {} },
    fields: { cost: { at: { v1: 'cost', v2: 'cost' } } },
    consumers: { agent: { model, builds: { v1: build } } },
    scenarios: {
      ride: { payloads: { v1: { cost: 12 }, v2: { cost: 12, surge: true } }, expect: { agent: { pay: 12 } } },
    },
  };
  const files = { 'matrix.yaml': matrix, 'prompt.mjs': moduleOf(render) };
  change({ matrix, files, model, build });
  return files;
}

export const completion = (message, finish_reason = 'stop') => ({
  body: { choices: [{ index: 0, finish_reason, message: { role: 'assistant', content: null, ...message } }] },
});
export const saying = (value) => completion({ content: JSON.stringify(value) });

/** Pays the cost in the prompt, and cannot tell if there is none. */
export function sensible(prompt) {
  const cost = /cost\W+(\d+)/.exec(prompt)?.[1];
  return cost === undefined ? { unresolved: 'no cost' } : { pay: Number(cost) };
}

/** A server on loopback. `script(prompt, n)` gives `{ status, headers, body }`, or nothing to leave a request hanging. */
export async function server(script = (prompt) => saying(sensible(prompt))) {
  const requests = [];
  const listener = createServer(async (request, response) => {
    const body = JSON.parse(await text(request));
    requests.push({ url: request.url, headers: request.headers, body });
    const reply = script(body.messages.at(-1).content, requests.length);
    if (!reply) return;
    response.writeHead(reply.status ?? 200, { 'retry-after': '0', ...reply.headers });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body ?? {}));
  });
  await new Promise((resolve) => listener.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => listener.close().closeAllConnections());
  return { url: `http://127.0.0.1:${listener.address().port}/v1`, requests };
}

export const soakIn = (place, options) => soakProject(loadProject(place.path('matrix.yaml')), options);
