import type { Condition } from '../gate/answer.js';
import { counted, shorten } from '../problems/words.js';
import type { CellResult } from '../run/answer.js';
import { MOST_BYTES, markdownOf } from './markdown/page.js';
import { hideObjects } from './markdown/relevant-part.js';
import type { Outline } from './outline/blocks.js';
import { isUnverified } from './outline/grid.js';
import { sourceOutline } from './outline/report.js';
import type { Report } from './report.js';
import { safe } from './terminal/style.js';
import { whereabouts } from './wording.js';

/** GitHub shows ten annotations of one level for a step, and drops a step summary of more than 1 MiB. */
const MOST_ANNOTATIONS = 10;
const SUMMARY_BYTES = 1024 * 1024;

interface Annotation {
  title: string;
  line: number | null | undefined;
  lines: string[];
}

/** The runner also obeys `##[command]`, anywhere in a line. */
const data = (text: string): string => safe(shorten(text, 1000)).replaceAll('%', '%25').replaceAll('##[', '##\\u005b');
const property = (text: string): string => data(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

/** The line of the claim or producer that a failed condition is about, where there is one. */
function lineOf(id: Condition['id'], { sources, gate }: Report): number | undefined {
  const run = sources.find((source) => source.command === 'run');
  if (id === 'producers') return run?.producers.find(({ ok }) => !ok)?.line;
  const about: Partial<Record<Condition['id'], (cell: CellResult) => boolean>> = {
    matrix: ({ holds }) => !holds,
    traffic: ({ build, version }) => version === gate?.to && gate.exposed.includes(build),
    aliases: ({ claim }) => claim === 'dual-field',
    behaviour: ({ checks }) => checks.some(isUnverified),
  };
  return run?.cells.find((cell) => about[id]?.(cell))?.line;
}

function annotationsOf(report: Report): Annotation[] {
  const failed = report.gate?.conditions.filter(({ status }) => status === 'failed') ?? [];
  return [
    ...failed.map(({ id, message, evidence, next }) => ({
      title: `Fourcell gate: ${id}`,
      line: lineOf(id, report),
      lines: [message, ...evidence.slice(0, 5), ...(next ? [next] : [])],
    })),
    ...report.sources.flatMap((source) => {
      const { noun } = sourceOutline(source, report.gate);
      return source.findings.map((finding) => ({
        title: `Fourcell ${source.command}: ${finding.code}`,
        line: finding.line,
        lines: [finding.message, ...whereabouts({ ...finding, line: null }, noun), finding.hint],
      }));
    }),
  ];
}

/** Workflow commands that annotate `file`, the matrix file as the repository names it. Each is one line. */
export function workflowCommands(report: Report, file: string | undefined): string {
  const all = annotationsOf(report).filter(
    ({ lines }, index, annotations) => annotations.findIndex((other) => other.lines[0] === lines[0]) === index,
  );
  // A gate that is ready has findings only under a condition that was skipped.
  const level = report.ok ? 'warning' : 'error';
  const commands = all.slice(0, MOST_ANNOTATIONS).map(({ title, line, lines }) => {
    const place = file === undefined ? '' : `file=${property(file)},line=${line ?? 1},`;
    return `::${level} ${place}title=${property(title)}::${lines.map(hideObjects).map(data).join('%0A')}\n`;
  });
  const rest = all.length - commands.length;
  if (rest > 0) commands.push(`::notice title=Fourcell::${counted(rest, 'more finding')}: see the step summary.\n`);
  return commands.join('');
}

/** What to append to a step summary that already has `used` bytes. Undefined if not even the verdict fits. */
export function stepSummary(outline: Outline, used: number): string | undefined {
  const gap = used > 0 ? '\n\n' : '';
  const room = SUMMARY_BYTES - used - gap.length;
  const text = markdownOf(outline, Math.min(room, MOST_BYTES));
  return Buffer.byteLength(text) <= room ? gap + text : undefined;
}
