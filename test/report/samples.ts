import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gateProject } from '../../src/commands/gate/gate.js';
import { findProjectImpact } from '../../src/commands/impact/impact.js';
import { runProject } from '../../src/commands/run/run.js';
import { makeHashId } from '../../src/engine/evidence/finding.js';
import { loadProject } from '../../src/project/load.js';
import { computeRecordingKey, formatRecording } from '../../src/project/stored-files.js';
import { fare, moduleOf, upgradeBy } from '../support/projects.js';

// Answers of real runs, for the tests of every format. Each function runs its project afresh.

/** Calls `use` on the project that the files make. Unlike `folder`, it works outside a test. */
async function withProject(files, use) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'fourcell-report-')));
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
    }
    return await use(loadProject(join(dir, 'matrix.yaml')), dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

export const runReport = (files) => withProject(files, (project) => runProject(project, { structure: true }));

export const passing = () => runReport(fare());

/** The old till falls back to 0, meets v2 with no adapter, and has a waiver for its null alone. */
const FAILING = fare(({ matrix, files, builds }) => {
  files['till-v1.mjs'] = moduleOf(`(fare) => ({ due: { amount: fare.cost ?? 0, currency: 'USD' } })`);
  builds.v1.handles.v2 = 'direct';
  matrix.waivers = [{ build: 'till@v1', version: 'v1', fixture: 'null', reason: 'Shipped code' }];
});

export const failing = () => runReport(FAILING);

/** A model is shown the whole payload. Its answers are recorded for the two base texts, and one of them differs. */
export const models = (oldAnswers = ['yes', 'yes', 'yes']) =>
  runReport(
    fare(({ matrix, files }) => {
      const model = { name: 'scripted', settings: {} };
      const builds = { v1: { render: 'prompt.mjs', handles: { v2: 'direct' } } };
      matrix.consumers.clerk = { model: { name: model.name, recordings: 'recordings' }, builds };
      files['prompt.mjs'] = moduleOf(`(fare) => 'Is this fare fair?\\n' + JSON.stringify(fare, null, 1)`);
      for (const [file, answers] of [
        ['old.json', oldAnswers],
        ['new.json', ['yes', 'no', 'no']],
      ]) {
        const text = `Is this fare fair?\n${JSON.stringify(files[file], null, 1)}`;
        files[`recordings/${computeRecordingKey(model, text)}.json`] = formatRecording(model, text, answers);
      }
    }),
  );

/** Twenty days of December but the 9th and 10th. The old till drains, and is last seen on the 14th. */
function traces() {
  const days = Array.from({ length: 20 }, (_, i) => i + 1).filter((day) => day !== 9 && day !== 10);
  const records = days.flatMap((day) => {
    const ts = `2026-12-${String(day).padStart(2, '0')}T08:00:00Z`;
    const old = { ts, client: 'till/1.9', body: { route: 'A7', cost: day === 3 ? 0.29 : 12.5 } };
    const next = { ts, client: 'till/2.0', body: { route: 'A7', cost_minor: 1250, currency: 'USD' } };
    return [...Array(Math.max(0, 15 - day)).fill(old), ...Array(day).fill(next)];
  });
  return `${records.map((record) => `${JSON.stringify(record)}\n`).join('')}{"torn\n`;
}

/** The matrix holds, but the upgrade turns 0.29 into 28 cents, which generated and recorded payloads both show. */
export const TRUNCATING = fare(({ matrix, files, builds }) => {
  files['up.mjs'] = upgradeBy('Math.floor(cost * 100)');
  files['traces.jsonl'] = traces();
  builds.v1.labels = ['till/1.*'];
  builds.v2.labels = ['till/2.*'];
  matrix.traces = { rides: { files: 'traces.jsonl', payloadPath: 'body', consumerPath: 'client', timePath: 'ts' } };
});

const gateReport = (files, options = {}) =>
  withProject(files, (project) => {
    const settings = { to: 'v2', asOf: '2026-12-21', runs: 100, jobs: 1, structure: true, ...options };
    return gateProject(project, settings);
  });

export const blocked = () => gateReport(TRUNCATING);

/** Ready, but only because the conditions that would block it are skipped. */
export const ready = () => gateReport(TRUNCATING, { skip: ['drift', 'replay', 'lock', 'traffic'] });

/** A gate's answer with some keys of one source replaced. */
export const withSource = (gate, key, changes) => ({
  ...gate,
  evidence: { ...gate.evidence, [key]: { ...gate.evidence[key], ...changes } },
});

/** A gate's answer with so many each of statements on trust, waivers and blind spots. */
export function withReservations(gate, count) {
  const copies = (make) => Array.from({ length: count }, (_, i) => make(i));
  const waivers = (matches) =>
    copies((line) => {
      const reason = `Shipped code falls back to 0, and goes with release ${line}`;
      return { line, build: ['till@v1'], fixture: ['null'], reason, until: '2027-01-31', status: 'applied', matches };
    });
  const blindSpots = copies((i) => {
    const message = `No reading of till shows cost${i}, so a wrong value there would pass`;
    return { code: 'unshown-field', about: `till.cost${i}`, message, hint: 'Make the reading hold it.' };
  });
  const waived = withSource(withSource(gate, 'run', { waivers: waivers(1) }), 'fuzz', { waivers: waivers(160) });
  return { ...waived, blindSpots, trusted: copies((i) => `up${i} is deployed: true`) };
}

/** A handler that charges what it finds at `cost`, which moves, and a mailer that copes with a flag's new type. */
export function effects() {
  const calls = `[{ method: 'GET', path: '/rides' }, { method: 'POST', path: '/fare', body: { route, due: cost ?? 0 } }]`;
  const build = (module) => ({ builds: { v1: { module, handles: { v2: 'direct' } } } });
  const payloads = { v1: { route: 'A7', cost: 12.5, paid: 'true' }, v2: { route: 'A7', total: 12.5, paid: true } };
  const files = {
    'matrix.yaml': {
      fourcell: 1,
      name: 'fare',
      versions: { v1: {}, v2: {} },
      consumers: { clerk: build('clerk.mjs'), till: build('till.mjs') },
      scenarios: { ride: { payloads, expect: { till: { result: 200 }, clerk: { paid: 'true' } } } },
    },
    'till.mjs': moduleOf(`({ route, cost }) => ({ result: 200, calls: ${calls}, state: {} })`),
    'clerk.mjs': moduleOf('({ paid }) => ({ paid: String(paid) })'),
  };
  return withProject(files, async (project) => ({
    run: await runProject(project),
    impact: await findProjectImpact(project),
  }));
}

/** Text that some format or other would obey, if it could. */
export const HOSTILE = [
  '</pre></td></table><script>window.ran = 1</script><img src=x onerror="window.ran = 1">',
  '" autofocus onfocus="window.ran = 1',
  ']]> &amp; <!-- <![CDATA[',
  'a|b \\| `c` ``` **d** _e_ ~~f~~ [g](javascript:h) ![i](//example.invalid/i) # j',
  '@everyone @org/team #12 :tada: $x$ https://example.invalid www.example.invalid',
  '\u001b[2J\u001b]0;title\u0007\u009b31m\u0000\b\r',
  '\u202eevil\u2066\u200f\u061c\u2028\ud800',
  '\n::error::injected\n  ::stop-commands::x ##[error]old ##vso[task.complete]',
];

/** Characters that must never be in any output as themselves. */
export const UNSEEN = /[^\P{Cc}\n\t]|[\p{Cs}\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/u;

/** The words of the samples that a user chose: names of every kind, keys, values, messages, reasons and labels. */
const USERS_WORDS =
  /\b(till|clerk|fare|rides?|cost\w*|route|A7|due|USD|v[12]|up|down|Shipped|traces|number|yes|no(?=")|dollar)\b/g;

/** The report as it would be if each of those words had `text` in the middle of it. */
export function withText(value, text) {
  const change = (words) => words.replace(USERS_WORDS, (word) => `${word}${text}z`);
  const walk = (part, isData) => {
    if (typeof part === 'string') return change(part);
    if (Array.isArray(part)) return part.map((item) => walk(item, isData));
    if (part === null || typeof part !== 'object') return part;
    const entries = Object.entries(part).map(([key, item]) => [
      isData ? change(key) : key,
      key === 'diff' && item
        ? item.replace(/.+/g, (line) => change(line).replaceAll('\n', ' '))
        : walk(item, isData || ['payload', 'expected', 'actual'].includes(key)),
    ]);
    return Object.fromEntries(entries);
  };
  return walk(value, false);
}

/** A failing run grown to `scenarios` copies of its checks, each with a cause of its own, for `builds` copies of its cells. */
export function grown(run, { scenarios, builds = 1, padding = '' }) {
  const copies = (count, make) => Array.from({ length: count }, (_, i) => make(i)).flat();
  const cells = copies(builds, (b) =>
    run.cells.map((cell) => ({
      ...cell,
      build: cell.build.replace('@', `${b}@`),
      checks: copies(scenarios, (s) =>
        cell.checks.map((check) => ({
          ...check,
          id: makeHashId('check-0000', check.id, b, s),
          scenario: `ride ${s}`,
          payload: { ...check.payload, padding },
        })),
      ),
    })),
  );
  const numbered = (items) =>
    copies(scenarios, (s) =>
      items.map((item) => ({ ...item, id: `${item.id}-${s}`, message: `${item.message} in ride ${s} ${padding}` })),
    );
  return { ...run, cells, findings: numbered(run.findings), risks: numbered(run.risks) };
}

/** A count that moves to a new key in each of many versions, read by the oldest and the newest build. */
export function versions(count) {
  const names = Array.from({ length: count }, (_, i) => `v${i + 1}`);
  const keyed = (make, keys = names) => Object.fromEntries(keys.map((name) => [name, make(name)]));
  const ends = [names[0], names.at(-1)];
  const steps = names.slice(1).flatMap((to, i) => [
    [`up-${to}`, { from: names[i], to, builtin: true }],
    [`down-${to}`, { from: to, to: names[i], builtin: true }],
  ]);
  const build = (own) => ({
    module: `${own}.mjs`,
    handles: keyed(
      () => 'adapter',
      names.filter((name) => name !== own),
    ),
  });
  return runReport({
    'matrix.yaml': {
      fourcell: 1,
      name: 'seats',
      versions: keyed(() => ({})),
      fields: { seats: { at: keyed((name) => `seats_${name}`) } },
      adapters: Object.fromEntries(steps),
      consumers: { till: { builds: keyed(build, ends) } },
      scenarios: { pair: { payloads: { v1: { seats_v1: 2 } }, expect: { till: { seats: 2 } } } },
    },
    ...Object.fromEntries(
      ends.map((own) => [`${own}.mjs`, moduleOf(`(p) => ({ seats: must(p.seats_${own}, 'number') })`)]),
    ),
  });
}
