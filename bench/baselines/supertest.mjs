// What one would write without Fourcell: post each record of a trace to an app, and check the answer.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import request from 'supertest';

const [module, trace] = process.argv.slice(2);
const { default: app } = await import(pathToFileURL(module).href);
// One server for all requests, which is the faster way to use supertest.
const server = app.listen(0, '127.0.0.1');
await new Promise((listening) => server.once('listening', listening));
let count = 0;
for (const line of readFileSync(trace, 'utf8').trim().split('\n')) {
  const payload = JSON.parse(line);
  const { body } = await request(server).post('/hook').send(payload).expect(200);
  if (body.n === payload.n) count++;
}
server.close();
console.log(count);
