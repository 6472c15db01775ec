import type { Receipt } from '../../judge/result.js';
import { list } from '../../problems/words.js';
import type { Check, ModelEvidence } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import { entities } from '../entities.js';
import { explained, rerun, type Span, type Status, span } from '../outline/blocks.js';
import { promptChange } from '../outline/prompt-change.js';
import type { Room } from '../outline/room.js';
import { readingsHtml } from './readings.js';
import { exhibitHtml, footerHtml, joined, lines, plain, spanHtml } from './text.js';

const FIXTURES: Readonly<Record<Check['fixture'], string>> = {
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

export function standingOf(check: Check): Status {
  if (isFailing(check)) return { text: 'fails', as: 'bad' };
  if (check.waived) return { text: 'waived', as: 'warn' };
  if (!check.required) return { text: 'not required', as: check.outcome === 'wrong' ? 'warn' : 'none' };
  return check.outcome === 'unverified' ? { text: 'unverified', as: 'warn' } : { text: 'passes', as: 'good' };
}

function receiptText({ name, from, to, lossy }: Receipt): string {
  return `\`${name}\`, ${from} to ${to}: ${lossy.length > 0 ? `lost ${list(lossy, 'and', 5)}` : 'no loss recorded'}`;
}

function receiptsHtml(room: Room, adapters: readonly Receipt[]): string {
  const said = adapters.length > 0 ? adapters.map(receiptText) : ['None: the build got the payload as it is.'];
  return `<figure><figcaption>Adapters’ receipts</figcaption><ul class="receipts">${lines(room, said, 'li')}</ul></figure>`;
}

function modelHtml(room: Room, { text, diff, samples, agreed, leaked }: ModelEvidence): string {
  const notes = [
    samples > 0 ? `${agreed} of ${samples} recorded answers agreed.` : 'No answer is recorded for this prompt.',
    ...(leaked.length > 0 ? [`It leaks ${list(leaked)} into the prompt.`] : []),
  ];
  const exhibit = exhibitHtml(room, diff === null ? { label: 'Prompt', text, language: 'text' } : promptChange(diff));
  return exhibit + lines(room, [notes.join(' ')], 'p');
}

/** One fixture in one cell. It opens to the payload, the adapters' receipts and both readings. */
export function checkHtml(room: Room, check: Check, name: string, open: boolean): string {
  const { id, finding, outcome, problem, payload, adapters, model } = check;
  const standing = standingOf(check);
  const said: Span[] = [{ text: FIXTURES[check.fixture], as: 'detail' }];
  if (problem) said.push({ text: problem.message, as: 'strong' });
  if (problem && standing.as === 'bad') said.push({ text: problem.hint, as: 'advice' });
  const footer = [
    ...(finding && standing.as === 'bad' ? [span('jump', 'See its finding', finding)] : []),
    ...(problem ? [rerun(id), explained(problem.code)] : []),
  ];
  return joined(
    `<details class="check"${open ? ' open' : ''}>`,
    `<summary><span class="name">${plain(room, name)}</span> <span class="outcome">${problem?.code === 'noisy' ? 'noisy' : outcome}</span> ${spanHtml(room, standing)}</summary>`,
    // A browser opens every closed `details` around the target of a link, so the anchor is within.
    `<div class="inside" id="${entities(id)}">${lines(room, said, 'p')}`,
    model && modelHtml(room, model),
    `<div class="panes"><div class="pair">${exhibitHtml(room, { label: 'Payload', json: payload })}${receiptsHtml(room, adapters)}</div>`,
    readingsHtml(room, check),
    `</div>${footerHtml(room, id, footer)}</div></details>`,
  );
}
