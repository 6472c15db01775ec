import { describe, expect, it } from 'vitest';
import { folder, jsonLines } from '../support/folder.js';
import { fare, migration, moduleOf } from '../support/projects.js';
import { conditionOf, DRAINED, draining, failedIn, gateIn, onDay, only } from './support.js';

describe('a payload that was captured with its old spellings', () => {
  /** v2 renamed `name` to `title`, and v3 changed nothing of that. */
  const renamed = (v3, change = () => {}) =>
    migration(
      {
        fields: { title: { v1: 'name', v2: 'title', conflict: 'prefer-new' } },
        payloads: { v1: { name: 'Emma' }, v3 },
        expect: 'Emma',
        v1: "(book) => must(book.name, 'string')",
        v2: "(book) => must(book.title, 'string')",
      },
      (project) => {
        const { matrix, builds } = project;
        matrix.versions.v3 = {};
        matrix.fields.title.at.v3 = 'title';
        builds.v1.handles = { v2: 'cutover', v3: 'cutover' };
        builds.v2.handles = { v1: 'cutover', v3: 'direct' };
        change(project);
      },
    );
  const gateOf = (files) => gateIn(folder(files), { ...only('traffic'), to: 'v3' });

  it('leaves exposed a build that reads a spelling from two versions back', async () => {
    const answer = await gateOf(renamed({ name: 'Emma', title: 'Emma' }));
    expect([answer.exposed, failedIn(answer)]).toEqual([['app@v1'], ['traffic']]);
  });

  it('keeps an old name that has been put to a new use', async () => {
    const answer = await gateOf(
      renamed({ name: 'Austen', title: 'Emma' }, ({ files, builds }) => {
        files['v3.mjs'] = moduleOf("(book) => must(book.name, 'string') && must(book.title, 'string')");
        builds.v3 = { module: 'v3.mjs', handles: { v1: 'cutover', v2: 'cutover' } };
        builds.v1.retired = 'gone';
      }),
    );
    expect([answer.exposed, failedIn(answer)]).toEqual([[], []]);
  });

  it.each([
    ['cost', ['till@v1']],
    ['cost_minor / 100', []],
  ])('is protected by a deployed adapter only if that needs none: %s', async (cost, exposed) => {
    const files = fare(({ matrix, files }) => {
      files['new.json'].cost = 12.5;
      files['down.mjs'] = moduleOf(`(fare) => ({ route: fare.route, cost: fare.${cost} })`);
      matrix.adapters.down = { from: 'v2', to: 'v1', module: 'down.mjs', deployed: 'the proxy' };
    });
    const answer = await gateIn(folder(files), only());
    expect(answer.exposed).toEqual(exposed);
    expect(answer.risks.filter(({ code }) => code === 'adapter-needs-old-spellings')).toHaveLength(exposed.length);
  });
});

it('exposes a build that reads the scenarios bare only by chance', async () => {
  const files = migration({
    fields: { tries: { v1: 'tries', v2: 'attempts', default: 3 } },
    payloads: { v1: { tries: 3 }, v2: { attempts: 3 } },
    expect: 3,
    v1: '(job) => job.tries ?? 3',
    v2: '(job) => job.attempts ?? 3',
  });
  const { exposed, evidence } = await gateIn(folder(files), only('drift'));
  expect([exposed, evidence.fuzz.misreadBare]).toMatchObject([['app@v1'], [{ build: 'app@v1', version: 'v2' }]]);
  const unproven = await gateIn(folder(files), only());
  expect([unproven.exposed, unproven.blindSpots.map(({ about }) => about)]).toEqual([
    [],
    expect.arrayContaining(['drift']),
  ]);
});

describe('traffic', () => {
  const traffic = async (change) => conditionOf(await gateIn(folder(draining(change)), only('traffic')), 'traffic');

  it.each([
    ['till/1.9', 0],
    ['cron', 20300320],
    [undefined, '1970-01-01T00:00:00Z'],
  ])('does not take %s at %s for a call of long ago', async (client, at) => {
    expect(await traffic(({ files }) => (files['log.jsonl'] += jsonLines([{ client, at }])))).toMatchObject({
      status: 'failed',
      evidence: ['log has 1 record with no time'],
    });
  });

  it.each([
    ['till/1.9', { tolerate: { unreadable: 5 } }, 'failed'],
    ['till/2.0', {}, 'passed'],
    ['till/1.9', { where: { 'response.status': 200 } }, 'passed'],
  ])('counts a call by %s that got no payload, with %j', async (client, more, status) => {
    const entry = (call, code) => ({
      ...call,
      request: { url: '/' },
      response: { status: code, content: { text: '{}' } },
    });
    const asHar = ({ matrix, files }) => {
      Object.assign(matrix.traces.log, { files: 'log.har', format: 'har', ...more });
      const entries = [...DRAINED.map((call) => entry(call, 200)), entry(onDay(19, client), 304)];
      files['log.har'] = JSON.stringify({ log: { entries } });
    };
    expect((await traffic(asHar)).status).toBe(status);
  });

  it('names the unreadable records that it tolerated', async () => {
    const { evidence } = await traffic(({ matrix, files }) => {
      files['log.jsonl'] += '{"client":\n';
      matrix.traces.log.tolerate = { unreadable: 1 };
    });
    expect(evidence[0]).toBe("log tolerates 1 record that cannot be read, and so could be anyone's");
  });
});

it.each([
  [12.5, 'passed'],
  ['12.5', 'failed'],
])('judges a stored replay of files that the matrix file does not declare: %j', async (cost, status) => {
  const place = folder({
    ...fare(),
    'day.jsonl': jsonLines([
      { route: 'A', cost: 1 },
      { route: 'A', cost },
    ]),
  });
  place.write({ 'day.json': (await place.exec(['replay', 'day.jsonl', '--json'])).stdout });
  const answer = await gateIn(place, { ...only('replay'), replayed: place.path('day.json') });
  expect(conditionOf(answer, 'replay').status).toBe(status);
});

it.each([
  ['log', 'traffic'],
  ['fares', 'replay'],
])('fails only the condition that rests on %s, when its command fails', async (source, condition) => {
  const command = [process.execPath, '-e', 'process.exit(9)'];
  const files = draining(({ matrix }) => Object.assign(matrix.traces[source], { files: undefined, command }));
  expect(failedIn(await gateIn(folder(files), only('replay', 'traffic')))).toEqual([condition]);
});
