import type { Answer } from '../answers.js';
import { diffText } from './diff.js';
import { fuzzText } from './fuzz.js';
import { gateText } from './gate.js';
import { initText } from './init.js';
import { lockText } from './lock.js';
import { replayText } from './replay.js';
import { runText } from './run.js';
import { soakText } from './soak.js';
import { spikeText } from './spike.js';
import type { Style } from './style.js';
import { verifyText } from './verify.js';

/** Any command's answer, for people. */
export function terminalText(answer: Answer, style: Style, dryRun: boolean = false): string {
  const texts = {
    run: runText,
    fuzz: fuzzText,
    diff: diffText,
    replay: replayText,
    merge: replayText,
    gate: gateText,
    verify: verifyText,
    lock: lockText,
    spike: spikeText,
    soak: soakText,
    init: initText,
  };
  return texts[answer.command](answer as never, style, dryRun);
}
