import type { LockAnswer, PinChange } from '../../lock/answer.js';
import { counted } from '../../problems/words.js';
import { bullets, mark, page, writtenSection } from './sections.js';
import { type Style, safe, safeLines } from './style.js';

const MOST_SHOWN = 50;

function changesSection(style: Style, changes: readonly PinChange[], since: string = ''): string | undefined {
  const words: Record<PinChange['change'], string> = {
    differs: 'differs from its pin',
    new: 'is new',
    gone: 'is gone',
    repinned: `has changed since ${since}, and no fixture changed with it`,
  };
  const lines = changes.slice(0, MOST_SHOWN).map(({ path, change }) => `${path} ${words[change]}`);
  const rest = changes.length > MOST_SHOWN ? [`${counted(changes.length - MOST_SHOWN, 'more file')}: see --json`] : [];
  return bullets(style, 'Changed', [...lines, ...rest]);
}

function checkText({ ok, exists, file, pinned, changes, since, unloadable }: LockAnswer, style: Style): string {
  if (!exists) {
    return page(`${mark(style, false, `${safe(file)} has no pins.`)}\nRun "fourcell lock", and commit fourcell.lock.`);
  }
  const repinned = changes.filter(({ change }) => change === 'repinned').length;
  const verdict = ok ? `Every pin holds: ${counted(pinned, 'file')}.` : `${counted(changes.length, 'file')} changed.`;
  const advice = [
    changes.length > repinned && 'Undo the change, or have it reviewed and run "fourcell lock --yes".',
    repinned > 0 && 'Undo the change to the schema, or add a fixture that shows what it is for.',
    since?.hadPins === false && `${since.ref} has no pins, so its files were compared instead.`,
  ];
  return page(
    changesSection(style, changes, since?.ref),
    unloadable && `${style.bold('The project no longer loads')}\n${safeLines(unloadable)}`,
    [mark(style, ok, verdict), ...advice.flatMap((line) => (line ? style.wrap(line) : []))].join('\n'),
  );
}

export function lockText(answer: LockAnswer, style: Style, dryRun: boolean = false): string {
  if (answer.mode === 'check') return checkText(answer, style);
  const files = counted(answer.pinned, 'file');
  const done = answer.written?.length ? `${dryRun ? 'Would pin' : 'Pinned'} ${files}.` : `Every pin holds: ${files}.`;
  return page(
    answer.exists && changesSection(style, answer.changes),
    writtenSection(style, answer.written, dryRun),
    mark(style, true, done),
  );
}
