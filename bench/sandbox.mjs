// What the sandbox costs: each command against itself with --no-sandbox.
import { join } from 'node:path';
import { copyExample, fourcell, inScratch, race, ratio } from './timing.mjs';
import { replayWith, writeTrace } from './traces.mjs';

const RECORDS = 100_000;
/** A tenth of a short command is some milliseconds, and a steady median of those takes many rounds. */
const ROUNDS = 21;

const ranOutside = (output) => JSON.parse(output).risks.some(({ code }) => code === 'no-sandbox');

function compare(name, command) {
  const { check: didTheWork = () => true } = command;
  const held = { ...command, check: (out) => didTheWork(out) && !ranOutside(out) };
  const free = {
    ...command,
    argv: [...command.argv, '--no-sandbox'],
    check: (out) => didTheWork(out) && ranOutside(out),
  };
  const times = race({ held, free }, ROUNDS);
  return ratio(`${name} over the same with --no-sandbox`, times.held, times.free, 1.1);
}

export function measure() {
  return inScratch((dir) => {
    const trace = join(dir, 'trace.jsonl');
    copyExample(dir);
    writeTrace(trace, RECORDS);
    const samples = ['fixtures/old.json', 'fixtures/new.json'];
    return [
      compare('run', { argv: fourcell('run') }),
      compare('fuzz', { argv: fourcell('fuzz', '--seed', '1') }),
      compare('replay', replayWith(dir, 'plain')(trace, RECORDS)),
      compare('impact', { argv: fourcell('impact', ...samples, '--module', 'consumers/sizer-v1.ts'), code: 1 }),
    ];
  });
}
