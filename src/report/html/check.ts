// Draws one check: a line that opens to show the payload, the adapters' receipts and both readings.
import type { Receipt } from '../../judge/result.js';
import { formatList } from '../../problems/words.js';
import type { Check, ModelEvidence } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import { escapeMarkup } from '../entities.js';
import { makeExplainSpan, makeRerunSpan, type Span, type Status, span } from '../outline/blocks.js';
import { quotePromptChange } from '../outline/prompt-change.js';
import type { Room } from '../outline/room.js';
import { readingsToHtml } from './readings.js';
import { exhibitToHtml, joinHtml, linesToHtml, renderFooter, spanToHtml, textToHtml } from './text.js';

const FIXTURE_DESCRIPTIONS: Readonly<Record<Check['fixture'], string>> = {
  base: 'The scenario’s payload, as it is.',
  dual: 'The payload carries the old and the new spelling, and they agree.',
  conflict: 'The payload carries the old and the new spelling, and they disagree.',
  missing: 'The field is taken out of the payload.',
  null: 'The field is set to null.',
  zero: 'The field is set to 0, which is a value and must not pass for a missing one.',
  'unknown-unit': 'The amount is there, and its currency is taken out.',
  extra: 'A key that no version knows is added.',
  valid: 'A generated payload, saved because it once failed.',
  retyped: 'A number is given another JSON type.',
  change: 'One change between the versions is made to the payload.',
};

export function describeCheckResult(check: Check): Status {
  if (isFailing(check)) return { text: 'fails', as: 'bad' };
  if (check.waived) return { text: 'waived', as: 'warn' };
  if (!check.required) return { text: 'not required', as: check.outcome === 'wrong' ? 'warn' : 'none' };
  return check.outcome === 'unverified' ? { text: 'unverified', as: 'warn' } : { text: 'passes', as: 'good' };
}

function describeReceipt({ name, from, to, lossy }: Receipt): string {
  return `\`${name}\`, ${from} to ${to}: ${lossy.length > 0 ? `lost ${formatList(lossy, 'and', 5)}` : 'no loss recorded'}`;
}

function receiptsToHtml(room: Room, adapters: readonly Receipt[]): string {
  const lines = adapters.length > 0 ? adapters.map(describeReceipt) : ['None: the build got the payload as it is.'];
  return `<figure><figcaption>Adapters’ receipts</figcaption><ul class="receipts">${linesToHtml(room, lines, 'li')}</ul></figure>`;
}

function promptToHtml(room: Room, { text, diff, samples, agreed, leaked }: ModelEvidence): string {
  const notes = [
    samples > 0 ? `${agreed} of ${samples} recorded answers agreed.` : 'No answer is recorded for this prompt.',
    ...(leaked.length > 0 ? [`It leaks ${formatList(leaked)} into the prompt.`] : []),
  ];
  const exhibit = exhibitToHtml(
    room,
    diff === null ? { label: 'Prompt', text, language: 'text' } : quotePromptChange(diff),
  );
  return exhibit + linesToHtml(room, [notes.join(' ')], 'p');
}

export function checkToHtml(room: Room, check: Check, name: string, isOpen: boolean): string {
  const { id, finding, outcome, problem, payload, adapters, model } = check;
  const result = describeCheckResult(check);
  const lines: Span[] = [{ text: FIXTURE_DESCRIPTIONS[check.fixture], as: 'detail' }];
  if (problem) lines.push({ text: problem.message, as: 'strong' });
  if (problem && result.as === 'bad') lines.push({ text: problem.hint, as: 'advice' });
  const footer: Span[] = [];
  if (finding && result.as === 'bad') footer.push(span('jump', 'See its finding', finding));
  if (problem) footer.push(makeRerunSpan(id), makeExplainSpan(problem.code));
  return joinHtml(
    `<details class="check"${isOpen ? ' open' : ''}>`,
    `<summary><span class="name">${textToHtml(room, name)}</span> <span class="outcome">${problem?.code === 'noisy' ? 'noisy' : outcome}</span> ${spanToHtml(room, result)}</summary>`,
    // A browser opens every closed `details` around the target of a link, so the anchor is inside it.
    `<div class="inside" id="${escapeMarkup(id)}">${linesToHtml(room, lines, 'p')}`,
    model && promptToHtml(room, model),
    `<div class="panes"><div class="pair">${exhibitToHtml(room, { label: 'Payload', json: payload })}${receiptsToHtml(room, adapters)}</div>`,
    readingsToHtml(room, check),
    `</div>${renderFooter(room, id, footer)}</div></details>`,
  );
}
