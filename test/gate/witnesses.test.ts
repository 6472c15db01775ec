// Migrations in which a live build misreads a payload that may be sent. Each has a sound consumer beside it, or a twin.
import { describe, expect, it } from 'vitest';
import { jsonLines } from '../support/folder.js';
import { closed, record } from '../support/projects.js';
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
  WORD,
  whole,
} from './bookings.js';
import { everyDay, failedIn, onDay } from './support.js';

const sound = reading('{ hours }');
const flagged = (old, next) => reading(`{ hours, flag: ${old} }`, `{ hours, flag: ${next} }`);

describe('faults that the scenarios do not show', () => {
  const consumers = {
    sound,
    threshold: flagged('hours >= 8761', 'hours > 8761'),
    imported: flagged('hours === 31337', 'stay.minutes === LONGEST'),
    table: flagged('false', '({ boathouse: true })[room] === true'),
    context: reading('{ hours }', '{ hours: context.weekend ? Math.min(hours, 48) : hours }'),
    lone: {
      v1: `({ hours, stay }) => ({ hours: stay ? must(stay.minutes, 'number') / 60 % 10000 : must(hours, 'number') })`,
    },
    shifted: reading(
      '{ hours, row: [Math.random(), Math.random(), hours] }',
      '{ hours, row: [Math.random(), Math.random(), stay.minutes] }',
      { ignore: ['row[0]', 'row[1]'] },
    ),
    lost: reading('{ hours, room }', '{ hours }'),
    rounded: reading('{ hours, seconds: 1e12 + hours }', '{ hours, seconds: 1e12 + hours + 1 }', { tolerance: 1e-9 }),
  };
  const missed = {
    pattern: flagged('false', '/^wing-\\d{3}\\.east$/.test(room)'),
    limit: flagged('hours >= context.limit', 'hours > context.limit'),
    sometimes: reading(
      '{ hours, ...(hours > 6000 && { deposit: true }) }',
      '{ hours, ...(stay.minutes > 6000 && { deposit: true }) }',
    ),
  };
  const answer = once(() =>
    gated(
      projectOf({ ...consumers, ...missed }, { ...BOOKING, context: { limit: 27_183 } }, ({ matrix, files }) => {
        matrix.scenarios.weekend = { payloads: booking(24), context: { limit: 27_183, weekend: true } };
        matrix.scenarios.term = { payloads: booking(2000), context: { limit: 27_183 } };
        files['limits.mjs'] = 'export const LONGEST = 31337;\n';
        files['imported-v2.mjs'] = `import { LONGEST } from './limits.mjs';\n${files['imported-v2.mjs']}`;
      }),
      // The constants share the budget with the edges.
      { runs: 300 },
    ),
  );

  it('blames each faulty consumer, and no sound one', async () => {
    const faulty = Object.keys(consumers).filter((name) => name !== 'sound');
    expect(blamed(await answer()).filter((name) => !(name in missed))).toEqual(faulty.sort());
    expect((await answer()).verdict).toBe('blocked');
  });

  it('tries a text that a regular expression in the code matches', async () => {
    expect(blamed(await answer())).toContain('pattern');
  });

  it("tries the constants in a scenario's context", async () => {
    expect(blamed(await answer())).toContain('limit');
  });

  it('compares a key that the old build has too, though in no scenario', async () => {
    expect(blamed(await answer())).toContain('sometimes');
  });
});

it('tries two constants at once', async () => {
  const files = projectOf({ pair: flagged('false', `room === 'cellar' && hours === 4801`) });
  expect(blamed(await gated(files, { runs: 800 }))).toEqual(['pair']);
});

it('tries the constants of the code as the keys of a map', async () => {
  const rates = (factor) => ({
    schema: record({ rooms: { type: 'object', additionalProperties: whole(99 * factor, { multipleOf: factor }) } }),
    build: (divisor) => `({ rooms }) => Object.entries(rooms).map(([room, n]) => must(n, 'number') / ${divisor})`,
  });
  const [old, next] = [rates(1), rates(60)];
  const files = projectOf(
    { desk: { v1: old.build(1), v2: next.build(`(room === 'boathouse' ? 1 : 60)`), expect: [3] } },
    {
      schemas: { v1: old.schema, v2: next.schema },
      fields: { length: { at: { v1: { path: 'rooms.*', unit: 'h' }, v2: { path: 'rooms.*', unit: 'min' } } } },
      payloads: { v1: { rooms: { attic: 3 } }, v2: { rooms: { attic: 180 } } },
    },
  );
  expect(blamed(await gated(files))).toEqual(['desk']);
});

it('does not take a value in another unit for an echo', async () => {
  const files = projectOf(
    {
      desk: {
        v1: `(b) => ({ room: b.room, hours: must(b.hours, 'number') })`,
        v2: `(b) => ({ room: b.room, hours: must(b.minutes, 'string') })`,
        expect: { room: 'attic' },
      },
    },
    {
      schemas: { v1: BOOKING.schemas.v1, v2: record({ room: WORD, minutes: { enum: ['60', '180'] } }) },
      fields: {
        length: { at: { v1: { path: 'hours', unit: 'h' }, v2: { path: 'minutes', unit: 'min', as: 'string' } } },
      },
      payloads: { v1: booking(3).v1, v2: { room: 'attic', minutes: '180' } },
    },
  );
  expect(blamed(await gated(files))).toEqual(['desk']);
});

it('reads an instant in a second time zone', async () => {
  const weekdays = (method) => ({
    v1: `({ nights }) => nights.map((night) => new Date(must(night, 'number') * 1000).getUTCDay())`,
    v2: `({ nights }) => nights.map((night) => new Date(must(night, 'string')).${method}())`,
    expect: [5],
  });
  const nights = (items) => record({ nights: { type: 'array', items } });
  const files = projectOf(
    { local: weekdays('getDay'), sound: weekdays('getUTCDay') },
    {
      schemas: { v1: nights(whole(4e9)), v2: nights({ type: 'string', format: 'date-time' }) },
      fields: {
        night: { at: { v1: { path: 'nights[*]', unit: 'unix-s' }, v2: { path: 'nights[*]', unit: 'rfc3339' } } },
      },
      payloads: { v1: { nights: [1_899_201_600] }, v2: { nights: ['2030-03-08T12:00:00Z'] } },
    },
  );
  expect(blamed(await gated(files))).toEqual(['local']);
});

it('fails coverage on undeclared changes, for the consumers that read them', async () => {
  const guest = (properties, more) => ({ type: 'object', properties, ...more });
  const party = (one) => record({ size: whole(9), guests: { type: 'array', items: one } });
  const counting = (test) => ({
    v1: `({ size, guests }) => ({ size, some: guests.filter((guest) => ${test}).length })`,
    expect: { size: 2 },
  });
  const payload = { size: 2, guests: [{ name: 'Ida' }] };
  const answer = await gated(
    projectOf(
      { renamed: counting('guest.vegan'), dropped: counting('guest.cot'), sound: counting('guest.name') },
      {
        schemas: {
          v1: party(guest({ name: WORD, vegan: { type: 'boolean' }, cot: { type: 'boolean' } })),
          v2: party(guest({ name: WORD, is_vegan: { type: 'boolean' } }, closed)),
        },
        payloads: { v1: payload, v2: payload },
      },
    ),
  );
  expect([failedIn(answer), blamed(answer)]).toEqual([['coverage'], ['dropped', 'renamed']]);
});

describe('an old build that reads the scenarios bare', () => {
  const pets = (change) =>
    projectOf(
      {
        cleaner: {
          v1: '(b) => ({ mop: (b.pets ?? 0) > 0 })',
          v2: '(b) => ({ mop: (b.party?.pets ?? 0) > 0 })',
          claim: 'cutover',
          expect: { mop: false },
        },
        porter: {
          v1: '({ room }) => ({ room })',
          v2: '({ room }) => ({ room })',
          claim: 'cutover',
          expect: { room: 'attic' },
        },
      },
      {
        fields: { pets: { at: { v1: 'pets', v2: 'party.pets' }, default: 0 } },
        payloads: { v1: { room: 'attic', pets: 0 }, v2: { room: 'attic', party: { pets: 0 } } },
      },
      change,
    );

  it('is exposed by a generated payload', async () => {
    const answer = await gated(pets());
    expect([answer.exposed, failedIn(answer)]).toEqual([['cleaner@v1'], ['traffic']]);
  });

  it('is exposed by a recorded payload', async () => {
    const files = pets((project) => addTrace(project, 'desk', [{ room: 'attic', party: { pets: 2 } }]));
    const answer = await gated(files, { skip: ['drift', 'coverage'] });
    expect([answer.exposed, failedIn(answer)]).toEqual([['cleaner@v1'], ['traffic']]);
  });
});

describe('a retired build', () => {
  const afterCall = (call) =>
    gated(
      projectOf({ desk: { ...sound, claim: 'cutover' } }, BOOKING, ({ matrix, files }) => {
        matrix.consumers.desk.builds.v1.retired = 'Unplugged';
        matrix.traces = { log: { files: 'log.jsonl', trafficOnly: true, consumerPath: 'client', timePath: 'at' } };
        files['log.jsonl'] = jsonLines([...everyDay('desk@v2', 1, 20), call]);
      }),
      { skip: ['drift', 'coverage'] },
    );

  it('blocks by one call in the quiet window, and not by one before it', async () => {
    expect(failedIn(await afterCall(onDay(8, 'desk@v1')))).toEqual(['traffic']);
    expect(failedIn(await afterCall(onDay(6, 'desk@v1')))).toEqual([]);
  });

  it('blocks by a call that has no time, which could be in the window', async () => {
    expect(failedIn(await afterCall({ client: 'desk@v1' }))).toEqual(['traffic']);
  });
});

describe("an adapter's fault", () => {
  it('is not excused by a field that only one version has', async () => {
    const files = projectOf({ desk: { v1: sound.v1, claim: 'adapter' } }, BOOKING, (project) => {
      const { matrix, files } = project;
      files['v2.json'] = record({ ...BOOKING.schemas.v2.properties, floor: whole(9) });
      matrix.fields.floor = { at: { v2: 'floor' } };
      matrix.scenarios.usual.payloads.v2.floor = 2;
      setAdapter(project, 'down', `({ room, stay }) => ({ room, hours: must(stay.minutes, 'number') / 60 % 24 })`);
    });
    expect(failedIn(await gated(files))).toEqual(['drift']);
  });

  it('is found behind a member of an enum that no sample holds', async () => {
    const files = projectOf(
      {
        desk: {
          v1: `(b) => ({ meals: must({ none: 0, half: 2 }[b.board], 'number') })`,
          v2: `(b) => ({ meals: must({ RO: 0, HB: 2 }[b.board], 'number') })`,
          expect: { meals: 0 },
        },
      },
      {
        fields: {
          board: {
            at: { v1: { path: 'board', values: { none: 'none' } }, v2: { path: 'board', values: { none: 'RO' } } },
          },
        },
        payloads: { v1: { board: 'none' }, v2: { board: 'RO' } },
      },
      (project) =>
        setAdapter(project, 'down', `(b) => ({ ...b, board: must({ RO: 'none', HB: 'none' }[b.board], 'string') })`),
    );
    expect(failedIn(await gated(files))).toEqual(['drift']);
  });
});

describe('the waivers that the gate prints', { tags: 'slow' }, () => {
  /** In `shape`, the new build trims ROOM on purpose. Later it also gets HOURS wrong. */
  async function verdictsWith(shape) {
    const [old, trimmed] = ['room', 'room.trim()'].map((room) => shape.replaceAll('ROOM', room));
    const project = (hours) =>
      projectOf(
        { desk: reading(old.replace('HOURS', 'hours'), trimmed.replace('HOURS', hours), { expect: { ok: true } }) },
        BOOKING,
        (files) => addTrace(files, 'desk', [booking(1).v2, booking(900, ' loft').v2]),
      );
    const { accepted, later } = await afterPasting(project('hours'), project('Math.min(hours, 720)'));
    return { verdicts: [accepted.verdict, later.verdict], accepted };
  }

  it('cover their finding, say so, and leave a later fault to block', async () => {
    const { verdicts, accepted } = await verdictsWith('{ ok: true, room: ROOM, hours: HOURS }');
    expect(verdicts).toEqual(['ready', 'blocked']);
    const saying = accepted.conditions.filter(({ message }) => /waived/.test(message));
    expect(saying.map(({ id }) => id)).toEqual(['drift', 'replay']);
  });

  it('do not reach from one item of a list to the next', async () => {
    expect((await verdictsWith('{ ok: true, row: [ROOM, HOURS] }')).verdicts).toEqual(['ready', 'blocked']);
  });

  it('do not widen to the whole reading when many keys differ', async () => {
    const labels = [...'abcdefg'].map((key) => `${key}: ROOM`);
    expect((await verdictsWith(`{ ok: true, hours: HOURS, ${labels} }`)).verdicts).toEqual(['ready', 'blocked']);
  });

  it("do not reach from the new build's refusal of one payload to every misreading by the old", async () => {
    const project = (hours) =>
      projectOf(
        { desk: reading('{ hours }', `room === 'lobby' ? { unresolved: 'not for hire' } : { hours }`) },
        BOOKING,
        (files) =>
          setAdapter(files, 'down', `({ room, stay }) => ({ room, hours: (must(stay.minutes, 'number'), ${hours}) })`),
      );
    const { accepted, later } = await afterPasting(
      project('stay.minutes / 60'),
      project('Math.min(stay.minutes / 60, 720)'),
    );
    expect([accepted.verdict, later.verdict]).toEqual(['ready', 'blocked']);
  });
});
