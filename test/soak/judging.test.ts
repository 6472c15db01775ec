import { describe, expect, it } from 'vitest';
import { fuzzProject } from '../../src/commands/fuzz/fuzz.js';
import { loadProject } from '../../src/project/load.js';
import { gateIn, statuses } from '../gate/support.js';
import { folder } from '../support/folder.js';
import { moduleOf } from '../support/projects.js';
import { checksOf, faults, run, runIn } from '../support/run.js';
import { advised, completion, NAMES_COST, PASTES, saying, sensible, server, soakIn } from './support.js';

const outcomes = (answer, version) =>
  Object.fromEntries(answer.cells.find((cell) => cell.version === version).checks.map((k) => [k.fixture, k.outcome]));

async function recorded(files, script) {
  const place = folder(files);
  await soakIn(place, await server(script));
  return place;
}

describe('with no recordings', () => {
  it('names the keys that leak into the prompt, shows the diff, and claims nothing', async () => {
    const answer = await run(advised(PASTES));
    expect(checksOf(answer, 'agent@v1', 'v2', 'base')).toMatchObject([
      {
        outcome: 'unverified',
        ok: true,
        model: { leaked: ['surge'], samples: 0, diff: '@@ -1,1 +1,1 @@\n-{"cost":12}\n+{"cost":12,"surge":true}' },
      },
    ]);
    expect(checksOf(answer, 'agent@v1', 'v1', 'extra')[0].model.leaked).toEqual(['x_unknown_key']);
    expect([answer.ok, answer.risks.map(({ code }) => code)]).toEqual([true, ['unverified', 'unverified']]);
  });

  it('finds a leak that shows only a value', async () => {
    const answer = await run(advised('(fare) => `cost ${fare.cost}${fare.surge ? " (busy)" : ""}`'));
    expect(checksOf(answer, 'agent@v1', 'v2', 'extra')[0].model.leaked).toEqual(['surge']);
  });

  it('passes what leaves the text as it was, and fails a prompt that guesses', async () => {
    const answer = await run(advised('(fare) => `cost ${fare.cost ?? 12}`'));
    expect(outcomes(answer, 'v2')).toEqual({
      base: 'preserved',
      extra: 'preserved',
      zero: 'unverified',
      missing: 'wrong',
      null: 'wrong',
    });
  });

  it('blocks the gate on behaviour, and is left out of fuzz', async () => {
    const place = folder(advised(NAMES_COST));
    expect(statuses(await gateIn(place, { skip: ['lock'] }))).toMatchObject({
      behaviour: 'failed',
      drift: 'not-needed',
    });
    const fuzz = await fuzzProject(loadProject(place.path('matrix.yaml')));
    expect([fuzz.ok, fuzz.cells, fuzz.leftOut.length]).toEqual([false, [], 2]);
  });
});

describe('with recordings', () => {
  it('holds, and passes the gate, when the answers stay the same', async () => {
    const answer = await gateIn(await recorded(advised(PASTES)), { skip: ['lock'] });
    expect([answer.verdict, statuses(answer).behaviour, answer.risks]).toEqual(['ready', 'passed', []]);
  });

  it('counts the worst sample', async () => {
    const swayed = (prompt, n) =>
      saying(prompt === '{"cost":12,"surge":true}' && n % 2 ? { pay: 24 } : sensible(prompt));
    const answer = await runIn(await recorded(advised(PASTES), swayed));
    expect(faults(answer)).toEqual({ agent: ['v1 on v2: base wrong (wrong-reading)'] });
    expect(checksOf(answer, 'agent@v1', 'v2', 'base')[0].model).toMatchObject({ samples: 2, agreed: 1 });
  });

  it('tells a model that disagrees with itself from one that the migration swayed', async () => {
    const fickle = (prompt, n) => saying(prompt === 'cost 12' && n % 2 ? { pay: 13 } : sensible(prompt));
    const { findings } = await runIn(await recorded(advised(NAMES_COST), fickle));
    expect(new Set(findings.map(({ code }) => code))).toEqual(new Set(['noisy']));
  });

  it.each([
    ['the prompt', ({ files }) => (files['prompt.mjs'] = moduleOf('(fare) => `cost: ${fare.cost}`'))],
    ["the model's name", ({ model }) => (model.name = 'other')],
    ['a setting', ({ model }) => (model.settings = { temperature: 0 })],
    ['the system message', ({ model }) => (model.system = 'Be brief.')],
  ])('matches none of them once %s has changed, and reports them unused', async (_, change) => {
    const answer = await runIn((await recorded(advised(NAMES_COST))).write(advised(NAMES_COST, change)));
    expect(outcomes(answer, 'v1').zero).toBe('unverified');
    expect(answer.risks.at(-1)).toMatchObject({
      code: 'unused-recording',
      message: expect.stringContaining('4 recordings'),
    });
  });

  it('lets code refuse a payload that the model at home refuses', async () => {
    const files = advised(NAMES_COST, ({ matrix, files }) => {
      matrix.consumers.agent.builds.v2 = { render: 'strict.mjs', handles: { v1: 'direct' } };
      files['strict.mjs'] = moduleOf(
        `(fare) => fare.cost ? 'cost ' + fare.cost : { unresolved: 'cost is ' + fare.cost }`,
      );
    });
    const wary = (prompt) => saying(prompt === 'cost 0' ? { unresolved: 'nothing is free' } : sensible(prompt));
    expect(faults(await runIn(await recorded(files, wary)))).toEqual({ agent: [] });
  });

  it('reads an answer through decide', async () => {
    const files = advised(NAMES_COST, ({ files, build }) => {
      build.decide = 'decide.mjs#parse';
      files['decide.mjs'] =
        "export const parse = (said) => (said === 'NO' ? { unresolved: said } : { pay: +said.slice(4) });";
    });
    const inWords = (prompt) =>
      completion({ content: 'pay' in sensible(prompt) ? `PAY ${sensible(prompt).pay}` : 'NO' });
    const answer = await runIn(await recorded(files, inWords));
    expect([answer.ok, outcomes(answer, 'v1')]).toMatchObject([true, { base: 'preserved', missing: 'unresolved' }]);
  });
});
