import type { Condition, GateAnswer } from '../../gate/answer.js';
import { list } from '../../problems/words.js';
import type { RolloutPlan } from '../../run/answer.js';
import { rollbackText } from '../wording.js';
import { bullets, page, risksSection, verdictSection, writtenSection } from './sections.js';
import type { Style } from './style.js';

const SIGNS: Readonly<Record<Condition['status'], string>> = {
  passed: '✓',
  failed: '✗',
  skipped: '!',
  'not-needed': '-',
};
const INDENT = ' '.repeat(13);

function conditionLines(style: Style, { id, status, message, evidence, next }: Condition): string[] {
  const paint = { passed: style.green, failed: style.red, skipped: style.yellow, 'not-needed': style.dim }[status];
  const said = status === 'not-needed' ? `Not needed. ${message}.` : `${message}.`;
  return [
    style.wrap(said, INDENT, paint(`${SIGNS[status]} ${id}`.padEnd(INDENT.length))),
    ...evidence.map((text) => style.dim(style.wrap(text, `${INDENT}  `, `${INDENT}- `))),
    ...(next === undefined ? [] : [style.wrap(`Next: ${next}`, INDENT)]),
  ];
}

function planLines({ steps, aliases }: RolloutPlan): string[] {
  return [
    ...steps.flatMap(({ from, to, summary, rollback, bridges }) => [
      steps.length > 1 ? `${from} to ${to}. ${summary}` : summary,
      ...rollback.map(rollbackText),
      ...bridges.map(({ kind, name, fails, retire }) => `Bridge (${kind}): ${name}. ${fails} To retire it: ${retire}`),
    ]),
    ...aliases.map(({ old, new: now, removeIn }) => {
      const end = removeIn === null ? 'no release is set to drop the old name' : `${removeIn} drops the old name`;
      return `Alias: ${old} ${now === null ? 'has no new name' : `is now ${now}`}; ${end}.`;
    }),
  ];
}

function verdictLines(style: Style, { ok, to, conditions }: GateAnswer): string {
  const named = (wanted: Condition['status']): string =>
    list(conditions.filter(({ status }) => status === wanted).map(({ id }) => id));
  const verdict = ok
    ? `Ready: producers may send only ${to}, with no old spellings.`
    : `Blocked by ${named('failed')}.`;
  const skips = named('skipped') && style.yellow(style.wrap(`Skipped, and so unproven: ${named('skipped')}.`));
  return [skips, verdictSection(style, ok, verdict)].filter(Boolean).join('\n');
}

export function gateText(answer: GateAnswer, style: Style, dryRun: boolean = false): string {
  return page(
    style.bold(style.wrap(`${answer.name}, cutover to ${answer.to}`)),
    answer.conditions.flatMap((condition) => conditionLines(style, condition)).join('\n'),
    bullets(style, 'Rollout plan', planLines(answer.plan)),
    risksSection(style, answer.risks),
    writtenSection(style, answer.written, dryRun),
    bullets(style, 'Taken on trust', answer.trusted),
    verdictLines(style, answer),
  );
}
