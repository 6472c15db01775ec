// The reports that go elsewhere than stdout: the files of `--out`, and the annotations and the step summary of GitHub
// Actions.

import { formatCount, shorten } from '../../base/problems/words.js';
import type { Condition } from '../../commands/gate/answer.js';
import type { CellResult } from '../../commands/run/answer.js';
import type { VerifiedCase } from '../../commands/verify/tally.js';
import type { Answer, Report } from './answers.js';
import { escapeControls } from './escape.js';
import { type OutlineWithVerdict, renderHtml } from './html/page.js';
import { MAX_MARKDOWN_BYTES, renderMarkdown } from './markdown/page.js';
import { hideObjects } from './markdown/text.js';
import { formatVerdictFile, outlineAnswer } from './outline/answer.js';
import { describeFindingPlace, type Outline } from './outline/blocks.js';
import { isUnverified } from './outline/grid.js';
import { outlineSource } from './outline/report.js';
import { renderJunit, renderVerifyJunit } from './test-cases.js';

/** Returns a function that gives the text of a report file by its name. `verified` is every payload of `verify`. */
export function createReportRenderer(answer: Answer, verified: readonly VerifiedCase[] = []): (name: string) => string {
  if (answer.command === 'spike') return () => formatVerdictFile(answer);
  if (answer.command === 'verify') return () => renderVerifyJunit(verified);
  const outline = outlineAnswer(answer);
  return (name) => {
    if (name.endsWith('.md')) return renderMarkdown(outline);
    if (name.endsWith('.html')) return renderHtml(outline as OutlineWithVerdict);
    return renderJunit(answer.command === 'diff' ? 'fourcell diff' : outline.name, outline.suites?.() ?? []);
  };
}

/** GitHub shows ten annotations of one level for a step, and drops a step summary of more than 1 MiB. */
const MAX_ANNOTATIONS = 10;
const MAX_SUMMARY_BYTES = 1024 * 1024;

interface Annotation {
  title: string;
  /** The line of the matrix file. */
  line: number | null | undefined;
  message: string;
  details: string[];
}

/** The runner decodes `%` escapes, and obeys `##[command]` anywhere in a line. */
const escapeMessage = (text: string): string =>
  escapeControls(shorten(text, 1000)).replaceAll('%', '%25').replaceAll('##[', '##\\u005b');
const escapeProperty = (text: string): string => escapeMessage(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

/** The line of the claim or the producer that a failed condition is about, if there is one. */
function findConditionLine(id: Condition['id'], { sources, gate }: Report): number | undefined {
  const run = sources.find((source) => source.command === 'run');
  if (id === 'producers') return run?.producers.find(({ ok }) => !ok)?.line;
  const isAtFault: Partial<Record<Condition['id'], (cell: CellResult) => boolean>> = {
    matrix: ({ holds }) => !holds,
    traffic: ({ build, version }) => version === gate?.to && gate.exposed.includes(build),
    aliases: ({ claim }) => claim === 'dual-field',
    behaviour: ({ checks }) => checks.some(isUnverified),
  };
  return run?.cells.find((cell) => isAtFault[id]?.(cell))?.line;
}

/** A gate's failed conditions, and then the findings. A message that two sources share is listed once. */
function listAnnotations(report: Report): Annotation[] {
  const failed = report.gate?.conditions.filter(({ status }) => status === 'failed') ?? [];
  const annotations: Annotation[] = failed.map(({ id, message, evidence, next }) => ({
    title: `Fourcell gate: ${id}`,
    line: findConditionLine(id, report),
    message,
    details: [...evidence.slice(0, 5), ...(next ? [next] : [])],
  }));
  for (const source of report.sources) {
    const { noun } = outlineSource(source, report.gate);
    for (const finding of source.findings) {
      const { code, line, message, hint } = finding;
      if (annotations.some((earlier) => earlier.message === message)) continue;
      const details = [...describeFindingPlace({ ...finding, line: null }, noun), hint];
      annotations.push({ title: `Fourcell ${source.command}: ${code}`, line, message, details });
    }
  }
  return annotations;
}

/** The lines that make GitHub annotate `file`, the matrix file's path in the repository. action.yml also reads them. */
export function renderAnnotations(report: Report, file: string | undefined): string {
  const annotations = listAnnotations(report);
  // A gate that is ready has findings only under a condition that was skipped.
  const level = report.ok ? 'warning' : 'error';
  const commands = annotations.slice(0, MAX_ANNOTATIONS).map(({ title, line, message, details }) => {
    const place = file === undefined ? '' : `file=${escapeProperty(file)},line=${line ?? 1},`;
    const body = [message, ...details].map(hideObjects).map(escapeMessage).join('%0A');
    return `::${level} ${place}title=${escapeProperty(title)}::${body}\n`;
  });
  const rest = annotations.length - commands.length;
  if (rest > 0) commands.push(`::notice title=Fourcell::${formatCount(rest, 'more finding')}: see the step summary.\n`);
  return commands.join('');
}

/** What to append to a step summary that already has `usedBytes`. Undefined if not even the verdict fits. */
export function renderStepSummary(outline: Outline, usedBytes: number): string | undefined {
  const separator = usedBytes > 0 ? '\n\n' : '';
  const freeBytes = MAX_SUMMARY_BYTES - usedBytes - separator.length;
  const text = renderMarkdown(outline, Math.min(freeBytes, MAX_MARKDOWN_BYTES));
  return Buffer.byteLength(text) <= freeBytes ? separator + text : undefined;
}
