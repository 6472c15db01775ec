import type { Finding } from '../../evidence/finding.js';
import type { GateAnswer } from '../../gate/answer.js';
import type { Change, ImpactAnswer } from '../../impact/answer.js';
import { parsePath } from '../../json/path.js';
import { counted, list } from '../../problems/words.js';
import type { Block, Card, Exhibit, Span, Status } from './blocks.js';
import { code, span, text } from './blocks.js';
import { callPairs } from './call-pairs.js';
import { findingTone } from './elsewhere.js';
import { MOST_COLUMNS } from './grid.js';
import type { SourceOutline } from './source.js';
import { findingCard, findingCase, skipped } from './source.js';

const KINDS: Readonly<Record<Change['kind'], string>> = {
  removed: 'removed',
  added: 'added',
  retyped: 'another type',
  values: 'other members',
  optional: 'now optional',
  scaled: 'another unit',
  differs: 'another value',
};

const whatOf = ({ kind, movedTo, detail }: Change): string =>
  movedTo ? `moved to \`${movedTo}\`` : detail ? `${KINDS[kind]}: ${detail}` : KINDS[kind];

const quoted = (paths: readonly string[]): string =>
  list(
    [...new Set(paths)].map((path) => `\`${path}\``),
    'and',
    12,
  );

/** The finding with its witness, both readings, and the line that would declare it. */
function changeCard(finding: Finding, { changes }: ImpactAnswer, gate: GateAnswer | undefined): Card {
  const card = findingCard({ ...finding, count: 0, cells: finding.line === null ? [] : finding.cells }, 'change');
  card.tone = findingTone(finding, gate);
  if (card.tone === 'warn')
    card.lines?.push(
      span('detail', 'By itself it fails no condition: its build is retired, or it counts as a blind spot.'),
    );
  const { witness, declaration, path, movedTo } = changes.find((change) => change.finding === finding.id) ?? {};
  const paths = [path, movedTo]
    .map((written) => written && parsePath(written))
    .filter((parsed) => Array.isArray(parsed));
  if (!witness) return card;
  const { payload, expected, actual, message } = witness;
  const readings: Exhibit[] = Object.entries({ 'Read before': expected, 'Read after': actual }).flatMap(
    ([label, json]) => (json === undefined ? [] : [{ label, json, other: json === expected ? actual : expected }]),
  );
  const entry: Exhibit[] = declaration
    ? [{ label: 'To declare it, add under fields', text: declaration, language: 'yaml' }]
    : [];
  const both = { outcome: actual === undefined ? 'rejected' : 'wrong', expected, actual, message } as const;
  return {
    ...card,
    payloads: [{ label: 'A payload that shows it', json: payload, paths }],
    readings: both,
    brief: callPairs(both).length > 0 ? [] : readings,
    exhibits: [...entry, ...(card.exhibits ?? [])],
  };
}

function standingIn(change: Change, build: string, { cells }: ImpactAnswer): Status & { to?: string | undefined } {
  if (!change.readBy.includes(build)) return { as: 'none', text: 'not read' };
  if (!change.failsFor?.includes(build)) return { as: 'good', text: change.field === null ? 'copes' : 'declared' };
  const holds = cells.some((cell) => cell.build === build && cell.version === change.to && cell.holds);
  return change.waived || holds ? { as: 'warn', text: 'waived' } : { as: 'bad', text: 'misread', to: change.finding };
}

/** Builds against the changed paths that any of them reads, the misread first. Too many builds share one column. */
function mapOf(impact: ImpactAnswer, read: readonly Change[]): Block {
  const builds = [...new Set([...impact.reads.map(({ build }) => build), ...read.flatMap(({ readBy }) => readBy)])];
  const isOneWay = read.every(({ from, to }) => from === read[0]?.from && to === read[0]?.to);
  const isWide = builds.length > MOST_COLUMNS;
  const readers = (change: Change): Span[] =>
    change.readBy.map((build) => {
      const standing = standingIn(change, build, impact);
      return { ...standing, text: `${build}: ${standing.text}` };
    });
  const items = read
    .toSorted((a, b) => Number(a.ok) - Number(b.ok) || Number(!a.waived) - Number(!b.waived))
    .map((change) => [
      code(change.path),
      `${isOneWay ? '' : `${change.from} to ${change.to}: `}${whatOf(change)}`,
      ...(isWide ? [readers(change)] : builds.map((build) => standingIn(change, build, impact))),
    ]);
  const head = ['Path', 'Change', ...(isWide ? ['Read by'] : builds)];
  return { kind: 'table', title: 'Changes that the code reads', noun: 'change', most: 30, head, items };
}

export function impactOutline(impact: ImpactAnswer, gate: GateAnswer | undefined): SourceOutline {
  const { name, ok, changes, reads, findings } = impact;
  const real = changes.filter(({ kind }) => kind !== 'differs');
  const read = real.filter(({ readBy }) => readBy.length > 0);
  const paths = [...new Set(reads.map(({ path }) => path))];
  const lead = `${counted(real.length, 'change')}; your code reads ${counted(paths.length, 'path')}; ${read.length === 0 ? 'none is' : counted(read.length, 'is', 'are')} both`;
  const [failing, waived] = [
    changes.filter((change) => !change.ok).length,
    changes.filter((change) => change.waived).length,
  ];
  const ending =
    failing > 0
      ? `${counted(failing, 'change breaks', 'changes break')} the code`
      : ok
        ? 'No change breaks the code'
        : counted(findings.length, 'finding');
  const cards: Block = {
    kind: 'cards',
    title: 'Findings',
    evident: true,
    causes: 'From the changes between the versions',
    noun: 'finding',
    items: findings.map((finding) => changeCard(finding, impact, gate)),
  };
  const unread = real.filter(({ readBy }) => readBy.length === 0).map((change) => [code(change.path), whatOf(change)]);
  const differing = changes
    .filter(({ kind, readBy, field }) => kind === 'differs' && readBy.length > 0 && field === null)
    .map(({ path }) => path);
  const blocks: Block[] = [
    mapOf(impact, read),
    text(paths.length > 0 && span('detail', `It reads ${quoted(paths)}.`)),
    text(
      differing.length > 0 &&
        span(
          'detail',
          `The samples hold other values at ${quoted(differing)}, which was taken for other data and not for a change.`,
        ),
    ),
    {
      kind: 'table',
      head: ['Path', 'Change'],
      items: unread,
      folded: counted(unread.length, 'change that nothing reads', 'changes that nothing reads'),
    },
  ];
  const about =
    'Every difference between the versions, declared or not, against the paths that each build was seen to read. A build copes if its reading stays right. A declared change is one that the project describes, and that the fixtures test.';
  return {
    title: lead,
    sentence: `${ending}${waived > 0 ? `, with ${counted(waived, 'change')} waived` : ''}.`,
    noun: 'change',
    sections: [
      {
        id: 'impact',
        title: 'What changed, and who reads it',
        evident: true,
        about,
        blocks: [text(`${lead}.`), ...blocks, cards],
        brief: [...blocks, cards],
      },
    ],
    suites: () => [
      {
        name: 'impact',
        cases: [
          ...findings.map((finding) =>
            findingCase(
              `impact: ${changes.find((change) => change.finding === finding.id)?.path ?? name}`,
              finding,
              'change',
            ),
          ),
          ...read
            .filter((change) => change.ok)
            .map(({ from, to, kind, path, waived: isWaived, witness }) => ({
              name: `impact: ${from} to ${to}: ${path} ${kind}`,
              result: isWaived ? skipped(`waived: ${witness?.problem.message}`) : undefined,
            })),
          ...(ok ? [{ name: 'impact: no change is misread', result: undefined }] : []),
        ],
      },
    ],
  };
}
