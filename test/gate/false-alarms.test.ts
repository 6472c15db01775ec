// @module-tag slow

// Correct migrations, which the gate must not stop.
import { describe, expect, it } from 'vitest';
import { record } from '../support/projects.js';
import { stopped } from '../support/run.js';
import {
  addTrace,
  afterPasting,
  BOOKING,
  blamed,
  booking,
  gated,
  once,
  projectOf,
  reading,
  setAdapter,
  spotsOf,
  WORD,
  whole,
} from './bookings.js';
import { failedIn } from './support.js';

const sound = reading('{ hours }');
const risksOf = ({ risks }, code) => risks.filter((risk) => risk.code === code);

it('is ready, even when strict, for builds that log, round, validate, add a key or refuse in their result', async () => {
  const checked = (value, hours) =>
    `typeof ${value} === 'number' ? { hours: ${hours}, report: { errors: {} } } : { hours: 0, report: { errors: { length: 'required' } } }`;
  const consumers = {
    logs: reading(`(console.log('booking', room), { hours })`),
    rounds: reading('{ hours, days: Math.ceil(hours / 24) }', '{ hours, days: Math.ceil(stay.minutes / 1440) }'),
    validates: reading(`hours < 1 || hours > 336 ? { unresolved: 'too short or too long' } : { hours }`),
    adds: reading('{ hours, lines: [{ room }] }', '{ hours, lines: [{ room, long: hours > 24 }] }'),
    noisy: reading(
      '{ hours, left: 1.001 - 1 / (1 + hours / 7) }',
      '{ hours, left: 1.001 - 420 / (420 + stay.minutes) }',
      { tolerance: 1e-9 },
    ),
    reports: {
      v1: `(b) => ${checked('b.hours', 'b.hours')}`,
      v2: `(b) => ${checked('b.stay?.minutes', 'b.stay.minutes / 60')}`,
      refusesIn: 'report.errors',
    },
  };
  const files = projectOf(consumers, BOOKING, (project) => addTrace(project, 'desk', [booking(2).v2, booking(99).v2]));
  const answer = await gated(files, { strict: true });
  expect([answer.verdict, blamed(answer), spotsOf(answer)]).toEqual(['ready', [], []]);
  expect(risksOf(answer, 'new-key').map(({ message }) => message)).toEqual([expect.stringContaining('lines[*].long')]);
});

it('compares a reading that repeats a retyped field through that field', async () => {
  const keys = (items) => record({ keys: { type: 'array', items } });
  const echo = (type) =>
    `({ keys }) => ({ count: keys.length, cards: keys.map((key) => ({ key: must(key, '${type}') })) })`;
  const files = projectOf(
    { desk: { v1: echo('number'), v2: echo('string'), expect: { count: 2 } } },
    {
      schemas: { v1: keys(whole(999)), v2: keys({ type: 'string', pattern: '^(0|[1-9]\\d{0,2})$' }) },
      fields: { key: { at: { v1: 'keys[*]', v2: { path: 'keys[*]', as: 'string' } } } },
      payloads: { v1: { keys: [12, 40] }, v2: { keys: ['12', '40'] } },
    },
  );
  expect((await gated(files, { strict: true })).verdict).toBe('ready');
});

describe('a key that only the new build has, and in no scenario', () => {
  const consumers = {
    sound,
    warns: reading('{ hours }', `{ hours, ...(hours > 24 && { warning: 'overnight' }) }`),
    lists: reading(
      `{ hours, fees: hours > 24 ? [{ fee: 'linen' }] : [] }`,
      `{ hours, fees: hours > 24 ? [{ fee: 'linen', taxed: true }] : [] }`,
    ),
  };
  const answer = once(() => gated(projectOf(consumers)));

  it('is no fault of another consumer', async () => {
    expect(blamed(await answer())).not.toContain('sound');
  });

  it('passes at the top of the reading', async () => {
    expect(blamed(await answer())).not.toContain('warns');
  });

  it('passes in the items of a list', async () => {
    expect(blamed(await answer())).not.toContain('lists');
  });
});

it('stops on a reading that moves by itself, however slowly, and is ready once that path is ignored', async () => {
  const counting = (keys) =>
    reading('{ hours, log: { page: Math.floor((must.calls = (must.calls ?? 0) + 1) / 70) } }', undefined, keys);
  const { exit, message, hint } = await stopped(gated(projectOf({ desk: counting() })));
  expect([exit, `${message} ${hint}`]).toEqual([2, expect.stringContaining('log.page')]);
  expect((await gated(projectOf({ desk: counting({ ignore: ['log.page'] }) }))).verdict).toBe('ready');
});

describe('an adapter in code that refuses aloud', () => {
  const refusing = (schemas) =>
    gated(
      projectOf({ sound }, { ...BOOKING, schemas }, (project) =>
        setAdapter(
          project,
          'down',
          `({ room, stay: { minutes } }) => must(minutes, 'number') % 60 || minutes > 3e6 ? { unresolved: 'v1 cannot say it' } : { room, hours: minutes / 60 }`,
        ),
      ),
    );

  it('passes on what the target cannot express', async () => {
    const answer = await refusing({
      ...BOOKING.schemas,
      v2: record({ room: WORD, stay: record({ minutes: whole(9e6) }) }),
    });
    expect([answer.verdict, risksOf(answer, 'refused-unvouched')]).toEqual(['ready', []]);
  });

  it('is a risk where no schema says that the payload is valid', async () => {
    const answer = await refusing({});
    expect([answer.verdict, risksOf(answer, 'refused-unvouched').length]).toEqual(['ready', 1]);
  });
});

it('is ready once a difference that shows in every payload has the waivers printed for it', async () => {
  const { accepted } = await afterPasting(
    projectOf({ desk: reading('{ hours, edition: 1 }', '{ hours, edition: 2 }') }),
  );
  expect(failedIn(accepted)).toEqual([]);
});
