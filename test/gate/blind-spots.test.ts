// @module-tag slow

// Migrations that the gate cannot have tested, and how it says so.
import { describe, expect, it } from 'vitest';
import { record } from '../support/projects.js';
import { addTrace, BOOKING, booking, gated, once, projectOf, reading, setAdapter, spotsOf } from './bookings.js';
import { failedIn, NOW, pinned } from './support.js';

const sound = reading('{ hours }');
const mute = reading('{ booked: true }', undefined, { expect: { booked: true } });
const outcomeOf = (answer) => [answer.verdict, ...spotsOf(answer)];

it('finds none in a well-declared project, which is ready when strict', async () => {
  expect(outcomeOf(await gated(projectOf({ sound }), { strict: true }))).toEqual(['ready']);
});

it('names each consumer whose reading does not show a field', async () => {
  const hidden = reading('{ room, nights: [hours] }', undefined, { ignore: ['nights[*]'], expect: { room: 'attic' } });
  const rare = reading('{ gift: hours === 4321 }', undefined, { expect: { gift: false } });
  expect(outcomeOf(await gated(projectOf({ sound, rare, mute, hidden })))).toEqual([
    'ready',
    'unshown-field hidden.length',
    'unshown-field mute.length',
  ]);
});

it('names a scale that only zero pins, and members that neither a scenario nor a trace holds', async () => {
  const enumOf = (path) => ({
    at: { v1: { path, values: { no: 'n', yes: 'y' } }, v2: { path, values: { no: 0, yes: 1 } } },
  });
  const both = (table) => `pets: must(${table}[b.pets], 'boolean'), view: must(${table}[b.view], 'boolean')`;
  const desk = {
    v1: `(b) => ({ hours: must(b.hours, 'number'), ${both('{ n: false, y: true }')} })`,
    v2: `(b) => ({ hours: must(b.stay.minutes, 'number') / 60, ${both('[false, true]')} })`,
    expect: { hours: 0 },
  };
  const { v1, v2 } = booking(0);
  const files = projectOf(
    { desk },
    {
      fields: { ...BOOKING.fields, pets: enumOf('pets'), view: enumOf('view') },
      payloads: { v1: { ...v1, pets: 'n', view: 'n' }, v2: { ...v2, pets: 0, view: 0 } },
    },
    (project) => addTrace(project, 'desk', [{ ...v2, pets: 0, view: 1 }]),
  );
  expect(outcomeOf(await gated(files))).toEqual(['ready', 'unpinned length', 'unpinned pets']);
});

it('names a new member that a lone build takes for any other, and a build that reads nothing', async () => {
  const beds = (...members) => record({ beds: { type: 'array', items: { enum: members } } });
  const files = projectOf(
    {
      guesses: { v1: `({ beds }) => beds.map((bed) => (bed === 'single' ? 1 : 2))`, expect: [1] },
      refuses: { v1: `({ beds }) => beds.map((bed) => must({ single: 1, double: 2 }[bed], 'number'))`, expect: [1] },
      deaf: { v1: '() => [1]', expect: [1] },
    },
    {
      schemas: { v1: beds('single', 'double'), v2: beds('single', 'double', 'bunk') },
      payloads: { v1: { beds: ['single'] }, v2: { beds: ['single'] } },
    },
  );
  expect(outcomeOf(await gated(files))).toEqual(['blocked', 'reads-nothing deaf@v1', 'unknown-member beds[*]']);
  files['matrix.yaml'].gate = {
    accept: ['reads-nothing', 'unknown-member'].map((code) => ({ code, reason: 'Known' })),
  };
  expect(outcomeOf(await gated(files))).toEqual(['ready']);
});

describe('adapters in code, and no fields', () => {
  const answer = once(() =>
    gated(
      projectOf({ sound }, { ...BOOKING, fields: undefined }, (project) => {
        setAdapter(project, 'up', `({ room, hours }) => ({ room, stay: { minutes: must(hours, 'number') * 60 } })`);
        setAdapter(project, 'down', `({ room, stay }) => ({ room, hours: must(stay.minutes, 'number') / 60 })`);
      }),
    ),
  );

  it('are a blind spot', async () => {
    expect(spotsOf(await answer())).toEqual(['nothing-declared v2']);
  });

  it('fail no condition when they are right', async () => {
    expect(failedIn(await answer())).toEqual([]);
  });
});

describe('records that their own build refuses', () => {
  const records = (read, refused) =>
    Array.from({ length: read + refused }, (_, i) => (i < read ? booking(i).v2 : { room: 'attic', stay: {} }));
  async function codesWith(traces) {
    const files = projectOf({ sound }, { ...BOOKING, schemas: {} }, (project) => {
      for (const [name, payloads] of Object.entries(traces)) addTrace(project, name, payloads);
    });
    return (await gated(files)).blindSpots.map(({ code }) => code);
  }

  it('are a blind spot from over a tenth', async () => {
    expect([await codesWith({ desk: records(18, 2) }), await codesWith({ desk: records(17, 3) })]).toEqual([
      [],
      ['refused-records'],
    ]);
  });

  it('are counted for each trace, so that a long one does not hide a short one', async () => {
    expect(await codesWith({ desk: records(100, 0), kiosk: records(0, 8) })).toEqual(['refused-records']);
  });
});

it("names each skipped condition, and init's comments", async () => {
  const files = projectOf({ sound });
  files['matrix.yaml'] = `# REVIEW: hours to stay.minutes\n${JSON.stringify(files['matrix.yaml'])}\n`;
  expect(outcomeOf(await gated(files, { skip: ['drift', 'coverage'] }))).toEqual([
    'ready',
    'skipped coverage',
    'skipped drift',
    'unreviewed matrix.yaml',
  ]);
});

describe('gate.accept', () => {
  const accepting = (...accept) =>
    gated(projectOf({ mute, quiet: mute }, BOOKING, ({ matrix }) => (matrix.gate = { strict: true, accept })));

  it('takes only the blind spot that it names on trust, so that another still blocks a strict gate', async () => {
    const answer = await accepting({ code: 'unshown-field', about: 'mute', reason: 'It only counts bookings' });
    expect([outcomeOf(answer), failedIn(answer)]).toEqual([['blocked', 'unshown-field quiet.length'], []]);
    expect(answer.trusted.filter((line) => line.includes('It only counts bookings'))).toHaveLength(1);
  });

  it('takes all of a code when it has no about, and is a risk when it names none', async () => {
    const answer = await accepting(
      { code: 'unshown-field', reason: 'Both only count' },
      { code: 'unpinned', reason: 'Left over' },
    );
    expect(outcomeOf(answer)).toEqual(['ready']);
    expect(answer.risks.filter(({ code }) => code === 'unused-accept')).toHaveLength(1);
  });
});

it.each([
  { flags: [], code: 0, verdict: 'Ready, with 1 blind spot', element: '<skipped' },
  { flags: ['--strict'], code: 1, verdict: 'Blocked', element: '<failure' },
])('shows a blind spot in every format, with the flags $flags', async ({ flags, code, verdict, element }) => {
  const place = pinned(projectOf({ mute }));
  const result = await place.exec(['gate', '--to', 'v2', '--as-of', NOW, '--runs', '20', '--out', 'out', ...flags]);
  const answer = JSON.parse(place.read('out/gate.json'));
  expect([result.code, spotsOf(answer)]).toEqual([code, ['unshown-field mute.length']]);
  const [{ message }] = answer.blindSpots;
  for (const text of [result.stdout, place.read('out/gate.md'), place.read('out/gate.html')]) {
    const words = text.replace(/<[^>]*>|`/g, '').replace(/\s+/g, ' ');
    for (const part of [verdict, message]) expect(words).toContain(part);
  }
  expect(place.read('out/gate.junit.xml')).toContain(`${element} message="${message}"`);
});
