import { counted } from '../../problems/words.js';
import type { CellResult, RunAnswer } from '../../run/answer.js';
import { promptChanges } from '../prompts.js';
import { BARE, bareOf, cellName, resultOf, STRUCTURE, unbridged, verdictOf } from '../wording.js';
import {
  bullets,
  findingsSection,
  mark,
  page,
  risksSection,
  table,
  verdictSection,
  writtenSection,
} from './sections.js';
import { type Style, safe } from './style.js';

function linesOf(style: Style, cell: CellResult): string[] {
  const bare = `bare: ${bareOf(cell)}`;
  return [
    cell.reads === cell.version ? 'own version' : `claim: ${cell.claim}`,
    mark(style, cell.holds, resultOf(cell)),
    cell.bare === 'wrong' || cell.bare === 'error' ? style.yellow(bare) : bare,
    ...(cell.structure ? [`schemas: ${STRUCTURE[cell.structure.verdict]}`] : []),
  ];
}

/** Builds down, versions across. A terminal too narrow for that gets a list. */
function grid(style: Style, { versions }: RunAnswer, cells: CellResult[]): string {
  const builds = [...new Set(cells.map(({ build }) => build))];
  const rows = builds.map((build) => [
    safe(build),
    ...cells.filter((c) => c.build === build).map((c) => linesOf(style, c).join('\n')),
  ]);
  const listed = (cell: CellResult): string =>
    [
      style.wrap(cellName(cell), '    ', ''),
      ...linesOf(style, cell).map((line) => style.fold(line, '    ', '  ')),
    ].join('\n');
  return (
    table(style, [['build', ...versions.map(({ name }) => `${safe(name)} payload`)], ...rows], false) ??
    cells.map(listed).join('\n')
  );
}

function gridsOf(style: Style, answer: RunAnswer): string[] {
  const kinds = { structural: 'Structure: what code reads', behavioural: 'Behaviour: what models answer' };
  const titled = answer.cells.some(({ kind }) => kind === 'behavioural');
  return Object.entries(kinds).flatMap(([kind, title]) => {
    const cells = answer.cells.filter((cell) => cell.kind === kind);
    return cells.length === 0 ? [] : [`${titled ? `${style.bold(title)}\n` : ''}${grid(style, answer, cells)}`];
  });
}

function promptsSection(style: Style, answer: RunAnswer): string | undefined {
  const changes = promptChanges(answer);
  if (changes.length === 0) return undefined;
  const paint = (line: string): string =>
    (line[0] === '+' ? style.green : line[0] === '-' ? style.red : style.dim)(safe(line));
  const blocks = changes
    .slice(0, 10)
    .map(({ title, lines }) => [style.wrap(title, '    ', '  - '), ...lines.map((line) => `      ${paint(line)}`)]);
  const rest = changes.length > 10 ? [`  ${counted(changes.length - 10, 'more change')}: see --out or --json.`] : [];
  return [style.bold(style.wrap('Fixtures that change what a model is shown')), ...blocks.flat(), ...rest].join('\n');
}

export function runText(answer: RunAnswer, style: Style, dryRun: boolean = false): string {
  const producers = answer.producers
    .filter(({ ok }) => ok)
    .map(({ name, emits }) => `${name} emits ${emits} as declared`);
  return page(
    style.bold(style.wrap(answer.name)),
    ...gridsOf(style, answer),
    findingsSection(style, answer.findings, 'check'),
    promptsSection(style, answer),
    bullets(style, BARE, unbridged(answer.cells)),
    bullets(style, 'Producers', producers),
    risksSection(style, answer.risks),
    writtenSection(style, answer.written, dryRun),
    verdictSection(style, answer.ok, `${verdictOf(answer)}.`),
  );
}
