import { expect, it } from 'vitest';
import { isFailing } from '../../src/commands/run/findings.js';
import { migration } from '../support/projects.js';
import { htmlOf } from './formats.js';
import * as samples from './samples.js';

// What the page says. How it looks and behaves is for test/browser.

const [passing, failing, models, blocked] = await Promise.all([
  samples.passing(),
  samples.failing(),
  samples.models(),
  samples.blocked(),
]);

const textOf = (html) =>
  html
    .replace(/<[^>]*>/g, ' ')
    .replaceAll('&quot;', '"')
    .replace(/(\s|\ufe0e)+/g, ' ')
    .trim();
const sectionIds = (report) => htmlOf(report).match(/(?<=<section id=")[^"]+/g);
const checksIn = (html) => html.match(/<details class="check".*?<\/details>/gs);
const checkNamed = (report, cell, name) =>
  checksIn(htmlOf(report).split(`<span class="name">${cell}<`)[1]).find((check) => check.includes(`>${name}<`));

it('has the verdict and the grid first, and the rest in order', () => {
  expect(textOf(htmlOf(failing).match(/<h1.*<\/h1>/)[0])).toBe('✗ Does not hold');
  expect(sectionIds(passing)).toEqual(['grid', 'checks', 'risks', 'fields', 'plan', 'schemas', 'terms']);
  expect(sectionIds(failing).slice(0, 3)).toEqual(['grid', 'findings', 'checks']);
  expect(sectionIds(models).slice(0, 4)).toEqual(['grid', 'behaviour', 'model-findings', 'prompts']);
  expect(sectionIds(blocked).join(' ')).toBe(
    'gate findings grid checks risks fuzz replay traffic impact fields plan schemas terms',
  );
});

it('links only to places that it has, each of them once', () => {
  for (const html of [passing, failing, models, blocked].map(htmlOf)) {
    const ids = html.match(/(?<= id=")[^"]+/g).map((id) => `#${id}`);
    expect(new Set(ids).size).toBe(ids.length);
    expect(ids).toEqual(expect.arrayContaining(html.match(/(?<= (?:href|src)=")[^"]+/g)));
    expect(html).not.toMatch(/<script|<link|url\(|@import/);
  }
});

const sectionOf = (answer, id) => htmlOf(answer).split(`<section id="${id}">`)[1].split('</section>')[0];
const linksIn = (html) => html.match(/(?<=href="#)[^"]+/g);

it('anchors each check and finding by its id, with a link to itself and the commands for it', () => {
  const html = htmlOf(failing);
  const checks = failing.cells.flatMap((cell) => cell.checks);
  for (const { id } of [...checks, ...failing.findings]) {
    expect(html).toContain(` id="${id}"`);
    expect(html).toContain(`<a href="#${id}">Link to this</a>`);
  }
  const commands = (name) => new Set(html.match(new RegExp(`(?<=<code>fourcell ${name} )[^<]+`, 'g')));
  expect(commands('run --check')).toEqual(new Set(checks.filter(({ problem }) => problem).map(({ id }) => id)));
  expect([...commands('explain')]).toEqual(expect.arrayContaining(['invented', 'wrong-reading', 'waived']));
});

it('opens a gate with what is on trust, waived and unseen, and says so where that is nothing', () => {
  const opening = (gate) => textOf(htmlOf(gate).match(/<div class="reservations">.*?<p class="about">/s)[0]);
  expect(opening(blocked)).toBe(
    'Taken on trust (stated, and not checked): Nothing. Waived (failures accepted in writing): Nothing. ' +
      'Blind spots (what no test examined): Nothing.',
  );
  expect(opening(samples.withReservations(blocked, 1))).toBe(
    'Taken on trust (stated, and not checked): up0 is deployed: true Waived (failures accepted in writing): ' +
      '161 failures of till@v1, until 2027-01-31: “Shipped code falls back to 0, and goes with release 0” ' +
      'Blind spots (what no test examined): No reading of till shows cost0, so a wrong value there would pass',
  );
});

it('shows a cell as failing, and why, though only generated and recorded payloads break it', () => {
  const { run, fuzz, replay } = blocked.evidence;
  expect(run.ok).toBe(true);
  const red = sectionOf(blocked, 'grid').match(/<td class="tile bad".*?<\/td>/gs);
  expect(red.map(textOf)).toEqual([
    expect.stringMatching(/^✗ fails ✗ On generated payloads: till@v2 read due as 0.28 USD.* On recorded payloads: /),
  ]);
  expect(linksIn(red[0]).slice(1)).toEqual([fuzz.findings[0].id, replay.findings[0].id]);
  const causes = sectionOf(blocked, 'findings').match(/(?<=<article class="card bad" id=")[^"]+/g);
  expect(causes).toEqual([...fuzz.findings, ...replay.findings].map(({ id }) => id));
  expect(linksIn(sectionOf(blocked, 'gate'))).toEqual([fuzz.findings[0].id, replay.findings[0].id, 'traffic']);
});

it('turns a cell red for a misread change, unless the gate is not blocked by it', () => {
  const finding = { id: 'impact-1', message: 'It is misread', hint: '', count: 1, line: 1 };
  const tone = (code, retired) => {
    const findings = [{ ...finding, code, cells: [{ build: 'till@v1', version: 'v2' }] }];
    const gate = samples.withSource({ ...blocked, retired }, 'impact', { findings });
    return sectionOf(gate, 'grid').match(/(?<=class="tile )\w+/g)[1];
  };
  const tones = [tone('change-misread', []), tone('change-misread', ['till@v1']), tone('unknown-member', [])];
  expect(tones).toEqual(['bad', 'warn', 'warn']);
});

it('marks the quiet window and the as-of date, and a retired build that calls within them', () => {
  const traffic = (changes) => sectionOf({ ...blocked, exposed: [], retired: ['till@v1'], ...changes }, 'traffic');
  expect(textOf(traffic())).toContain('Quiet window, from 2026-12-07 As of 2026-12-21 till@v1 ✗ retired, still calls');
  expect(traffic()).toContain('<path class="quiet" d="M6 0H21V48H6z"/><path class="as-of" d="M21 0V48"/>');
  expect(textOf(traffic({ quietFrom: '2026-12-15' }))).toContain('till@v1 – retired peak');
});

it('draws as blocking an unknown caller, and a retired build whose call has no time', () => {
  const { traffic, days } = blocked.evidence.replay;
  const stranger = { label: 'who', build: null, count: 1, share: 0, lastSeen: '2026-12-20T08:00:00.000Z' };
  const changed = samples.withSource({ ...blocked, retired: ['till@v0'] }, 'replay', {
    traffic: [...traffic, stranger, { ...stranger, build: 'till@v0', lastSeen: null }],
    days: [...days, { day: '2026-12-20', build: null, count: 1 }],
  });
  const strips = sectionOf(changed, 'traffic')
    .match(/<p class="strip">.*/g)
    .map(textOf);
  expect([strips[0], strips.at(-1)]).toEqual([
    'till@v0 ✗ retired, calls with no time 1 record with no time, not drawn',
    'no known build ✗ may be exposed, still calls peak 1 a day, last on 2026-12-20',
  ]);
});

it('links what blocks a gate, and each waiver, from the header, and lists failed conditions first', () => {
  const { fuzz, replay } = blocked.evidence;
  const header = (answer) => htmlOf(answer).match(/<header>.*<\/header>/s)[0];
  expect(textOf(header(blocked))).toContain('as of 2026-12-21');
  expect(linksIn(header(blocked).split('class="failures"')[1])).toEqual([
    fuzz.findings[0].id,
    replay.findings[0].id,
    'gate',
    'traffic',
    'terms',
  ]);
  expect(
    sectionOf(blocked, 'gate')
      .match(/(?<=class="status )\w+/g)
      .slice(0, 5),
  ).toEqual(['bad', 'bad', 'bad', 'bad', 'good']);
  expect(linksIn(header(failing))).toContain(failing.cells[0].checks.find(({ waived }) => waived).id);
});

it('shows no pass for models whose answers are wrong, or not recorded', () => {
  const conditions = blocked.conditions.map((one) => ({ ...one, status: 'passed' }));
  const gate = samples.withSource({ ...blocked, conditions }, 'run', models);
  expect(textOf(sectionOf(gate, 'gate'))).toContain('behaviour Are models verified? ✗ see matrix');
  const unanswered = (check) => ({ ...check, ok: true, model: check.model && { ...check.model, samples: 0 } });
  const cells = models.cells.map((cell) => ({ ...cell, holds: true, checks: cell.checks.map(unanswered) }));
  expect(textOf(htmlOf({ ...models, ok: true, findings: [], cells }).match(/<h1.*<\/h1>/)[0])).toBe('⚠ Unverified');
});

it('opens a fixture to its payload, the receipts and both readings', () => {
  const reading = '{ "due": { "amount": 12.5, "currency": "USD" } }';
  expect(textOf(checkNamed(passing, 'till@v2 on v1', 'ride: old'))).toBe(
    'ride: old preserved ✓ passes The scenario’s payload, as it is. Payload { "route": "A7", "cost": 12.5 } ' +
      `Adapters’ receipts up , v1 to v2: no loss recorded Expected ${reading} Actual ${reading} Link to this`,
  );
});

it('marks the line where the readings differ', () => {
  const marked = checkNamed(failing, 'till@v1 on v2', 'ride: new').match(/<mark>.*?<\/mark>/g);
  expect(marked.map(textOf)).toEqual(['"amount": 12.5,', '"amount": 0,']);
});

it('expects a refusal, not the intact reading, of a spoilt payload', () => {
  const readings = (name) => textOf(checkNamed(passing, 'till@v2 on v2', name)).split(' Expected ')[1];
  expect(readings('ride: missing cost')).toBe(
    'A refusal, or null for what it cannot know. Actual unresolved: not a dollar fare Link to this',
  );
  expect(readings('ride: conflict cost (cost changed)')).toBe(
    'A refusal. Actual rejected: the two costs differ Link to this',
  );
});

it('shows a difference that lies deep in a long reading', async () => {
  const rows = (last) => `() => ({ ok: true, rows: Array.from({ length: 900 }, (_, i) => (i === 700 ? ${last} : i)) })`;
  const files = migration({
    payloads: { v1: {}, v2: {} },
    expect: { ok: true },
    v1: rows(1),
    v2: rows(2),
    claim: 'direct',
  });
  const check = checkNamed(await samples.runReport(files), 'app@v2 on v2', 'only: new');
  expect(check.match(/<mark>.*?<\/mark>/g).map(textOf)).toEqual(['1,', '2,']);
  expect(check.length).toBeLessThan(4000);
});

it('does not mark the order of keys, but marks the order of a list', async () => {
  const [v1, v2] = ['() => ({ ok: true, a: 1, b: [1, 2] })', '() => ({ b: [2, 1], a: 1, ok: true })'];
  const files = migration({ payloads: { v1: {}, v2: {} }, expect: { ok: true }, v1, v2, claim: 'direct' });
  const marked = checkNamed(await samples.runReport(files), 'app@v2 on v2', 'only: new').match(/<mark>.*?<\/mark>/g);
  expect(marked.map(textOf)).toEqual([expect.stringMatching(/^[12],?$/), expect.stringMatching(/^[12],?$/)]);
});

it('charts each build by day, and tells a day with no records from a day without that build', () => {
  const charts = htmlOf(blocked).match(/<svg class="bars.*?<\/svg>/g);
  const days = charts.map((chart) => chart.match(/(?<=<title>2026-12-)[^<]+/g));
  expect(days.map((bars) => [bars.length, bars[0], bars.at(-1)])).toEqual([
    [12, '01: 14', '14: 1'],
    [18, '01: 1', '20: 20'],
  ]);
  expect(charts.map((chart) => chart.match(/class="gap" d="[^"]+"/g))).toEqual(
    Array(2).fill(['class="gap" d="M8 24h2"']),
  );
});

it('draws one record among millions', () => {
  const days = [
    { day: '1970-01-01', build: 'till@v1', count: 5_000_000 },
    { day: '2026-12-02', build: 'till@v1', count: 1 },
  ];
  const html = htmlOf({ ...blocked.evidence.replay, days });
  expect(html.match(/(?<=<rect )[^>]+/g)).toEqual([
    'x="0.1" y="0" width=".8" height="48"',
    'x="8.1" y="46" width=".8" height="2"',
  ]);
});

it.each(samples.HOSTILE)('keeps hostile text %# as text', (text) => {
  const tags = (html) =>
    html
      .replace(/<\/?code>/g, '')
      .replace(/="[^"<>]*"/g, '')
      .match(/<[^>]*>|[<>]/g);
  for (const report of [failing, models, blocked]) {
    const html = htmlOf(samples.withText(report, text));
    expect(html).not.toMatch(samples.UNSEEN);
    expect(tags(html)).toEqual(tags(htmlOf(report)));
  }
});

it('stays small with thousands of checks, and keeps the one that fails', () => {
  const large = samples.grown(passing, { scenarios: 500 });
  const last = large.cells.at(-1);
  last.holds = false;
  last.checks.push({ ...last.checks[0], scenario: 'the last', ok: false, outcome: 'wrong' });
  const html = htmlOf(large);
  expect(Buffer.byteLength(html)).toBeLessThan(260_000);
  expect(html).toMatch(/<details class="check" open>\n<summary><span class="name">the last: new</);
  const leftOut = html.match(/[\d,]+(?= more checks left out, none of them failing)/g);
  expect(leftOut.reduce((sum, count) => sum + Number(count.replace(',', '')), checksIn(html).length)).toBe(14_001);
});

it('keeps an anchor and a command for every failing check, before any that passes', () => {
  const large = samples.grown(failing, { scenarios: 150 });
  const html = htmlOf(large);
  const ids = new Set(html.match(/(?<= id=")[^"]+/g));
  const commands = new Set(html.match(/(?<=run --check )[^<]+/g));
  const checks = large.cells.flatMap((cell) => cell.checks);
  const failures = checks.filter(isFailing).map(({ id }) => id);
  expect(failures).toHaveLength(1200);
  expect(checks.map(({ id }) => id).filter((id) => ids.has(id))).toEqual(failures);
  expect(failures.filter((id) => !commands.has(id))).toEqual([]);
  expect(large.findings.filter(({ id }) => !ids.has(id))).toEqual([]);
  expect(linksIn(html).filter((id) => !ids.has(id))).toEqual([]);
});

it('stays under a megabyte when all is large and much fails', { tags: 'slow' }, () => {
  const html = htmlOf(samples.grown(failing, { scenarios: 40, builds: 60, padding: '<'.repeat(5000) }));
  expect(Buffer.byteLength(html)).toBeLessThanOrEqual(1_000_000);
  expect(html).toMatch(/more checks left out, \d+ of them failing/);
  expect(html).toContain('The JSON report has everything.');
});
