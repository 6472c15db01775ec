// `fourcell replay` through an Express module against a supertest loop, and through a Python function.
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fourcell, inScratch, node, ROOT, race, ratio } from './timing.mjs';

const REQUESTS = 10_000;
const CALLS = 50_000;
const MIN_CALLS_A_SECOND = 5000;

const APP = `import express from 'express';
export default express().post('/hook', express.json(), (req, res) => res.json({ n: req.body.n }));`;

/** Writes a project with one build and a trace, and gives the command that replays it. */
function replayThrough(dir, name, build, expect, records) {
  const matrix = {
    fourcell: 1,
    name,
    versions: { v1: {} },
    consumers: { app: { builds: { v1: build } } },
    scenarios: { one: { payloads: { v1: { n: 1 } }, expect: { app: expect } } },
    traces: { log: { files: `${name}.jsonl`, version: 'v1' } },
  };
  writeFileSync(join(dir, `${name}.yaml`), JSON.stringify(matrix));
  writeFileSync(join(dir, `${name}.jsonl`), Array.from({ length: records }, (_, n) => `{"n":${n}}\n`).join(''));
  const check = (out) => JSON.parse(out).cells[0].outcomes.preserved === records;
  return { argv: fourcell('replay', '--config', `${name}.yaml`, '--jobs', '1'), cwd: dir, check };
}

export function measure() {
  return inScratch((dir) => {
    symlinkSync(join(ROOT, 'node_modules'), join(dir, 'node_modules'), 'junction');
    writeFileSync(join(dir, 'app.mjs'), APP);
    writeFileSync(join(dir, 'app.py'), "def read(payload):\n    return payload['n']\n");
    const server = { module: 'app.mjs', via: { request: 'POST /hook' } };
    const { express, supertest, python } = race(
      {
        express: replayThrough(dir, 'express', server, { body: { n: 1 } }, REQUESTS),
        supertest: {
          argv: node('bench/baselines/supertest.mjs', join(dir, 'app.mjs'), join(dir, 'express.jsonl')),
          check: (out) => Number(out) === REQUESTS,
        },
        python: replayThrough(dir, 'python', { module: 'app.py#read' }, 1, CALLS),
      },
      3,
    );
    return [
      ratio('an Express module over a supertest loop, 10,000 requests', express, supertest, 1),
      ratio('a Python function over 5,000 a second, 50,000 payloads', python, (CALLS / MIN_CALLS_A_SECOND) * 1000, 1),
    ];
  });
}
