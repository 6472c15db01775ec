// The outline of `lock`: which files were pinned, or which differ from their pins.
import type { LockAnswer, PinChange } from '../../lock/answer.js';
import { formatCount } from '../../problems/words.js';
import type { Block, Outline, VerdictOutline } from './blocks.js';

function makeLockVerdict(answer: LockAnswer, dryRun: boolean): VerdictOutline {
  const { ok, mode, exists, file, pinned, changes, since, written } = answer;
  const files = formatCount(pinned, 'file');
  if (written?.length) return { tone: 'good', sentence: `${dryRun ? 'Would pin' : 'Pinned'} ${files}.` };
  if (mode === 'check' && !exists) {
    return { tone: 'bad', sentence: `${file} has no pins.`, notes: ['Run "fourcell lock", and commit fourcell.lock.'] };
  }
  const repinned = changes.filter(({ change }) => change === 'repinned').length;
  const notes = [
    !ok && changes.length > repinned && 'Undo the change, or have it reviewed and run "fourcell lock --yes".',
    repinned > 0 && 'Undo the change to the schema, or add a fixture that shows what it is for.',
    since?.hadPins === false && `${since.ref} has no pins, so its files were compared instead.`,
  ].filter((note) => note !== false);
  if (ok) return { tone: 'good', sentence: `Every pin holds: ${files}.`, notes };
  return { tone: 'bad', sentence: `${formatCount(changes.length, 'file')} changed.`, notes };
}

export function outlineLock(answer: LockAnswer, dryRun: boolean): Outline {
  const { file, exists, changes, since, unloadable, written } = answer;
  const words: Record<PinChange['change'], string> = {
    differs: 'differs from its pin',
    new: 'is new',
    gone: 'is gone',
    repinned: `has changed since ${since?.ref}, and no fixture changed with it`,
  };
  const items = exists ? changes.map(({ path, change }) => `${path} ${words[change]}`) : [];
  const blocks: Block[] = [{ kind: 'list', title: 'Changed', noun: 'file', most: 50, items }];
  if (unloadable) {
    blocks.push({
      kind: 'exhibits',
      items: [{ label: 'The project no longer loads', text: unloadable, language: 'text' }],
    });
  }
  return { name: file, sections: [{ blocks }], written, verdict: makeLockVerdict(answer, dryRun) };
}
