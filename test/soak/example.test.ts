import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { folder, ROOT } from '../support/folder.js';
import { faults, runIn } from '../support/run.js';
import { soakIn } from './support.js';

const EXAMPLE = join(ROOT, 'examples/agent-tool');

function copied() {
  const place = folder();
  cpSync(EXAMPLE, place.dir, { recursive: true });
  return place;
}

it('holds for the parser, and not for the prompt', async () => {
  const answer = await runIn(copied());
  const swayed = ['v1 on v2: base wrong (wrong-reading)', 'v1 on v2: extra wrong (wrong-reading)'];
  expect([faults(answer), answer.risks]).toEqual([{ parser: [], trader: swayed }, []]);
  expect(answer.cells.at(-1).checks[0].model).toMatchObject({ leaked: ['risk'], agreed: 1, samples: 3 });
});

it('has the recordings that its scripted model gives', async () => {
  const place = copied();
  rmSync(place.path('recordings'), { recursive: true });
  const model = spawn(process.execPath, [join(EXAMPLE, 'scripted-model.mjs')]);
  onTestFinished(() => model.kill());
  await soakIn(place, { url: String(await once(model.stdout, 'data')) });
  const recordingsIn = (dir) =>
    readdirSync(join(dir, 'recordings')).map((name) => [name, readFileSync(join(dir, 'recordings', name), 'utf8')]);
  expect(recordingsIn(place.dir)).toEqual(recordingsIn(EXAMPLE));
});
