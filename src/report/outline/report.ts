import type { GateAnswer } from '../../gate/answer.js';
import type { Report, ReportSource } from '../report.js';
import { type Outline, type Section, span, text, toneOf, type VerdictOutline } from './blocks.js';
import { fuzzOutline } from './fuzz.js';
import { blindSection, gateSection, gateVerdict } from './gate.js';
import { impactOutline } from './impact.js';
import { replayOutline } from './replay.js';
import { runOutline } from './run.js';
import type { SourceOutline } from './source.js';

/** An entry here gives a source of evidence its terminal text, Markdown, HTML, JUnit and annotations. */
const SOURCES: Readonly<
  Record<ReportSource['command'], (source: never, gate: GateAnswer | undefined) => SourceOutline>
> = {
  run: runOutline,
  fuzz: fuzzOutline,
  impact: impactOutline,
  replay: replayOutline,
  merge: replayOutline,
};

export function sourceOutline(source: ReportSource, gate: GateAnswer | undefined): SourceOutline {
  return SOURCES[source.command](source as never, gate);
}

function risksSection(items: string[]): Section {
  const head = { id: 'risks', title: 'Open risks' };
  if (items.length === 0) return { ...head, blocks: [text('None was found.')], brief: [] };
  const about = 'These fail nothing, but a reviewer must still weigh them.';
  return { ...head, about, blocks: [{ kind: 'list', noun: 'risk', items }] };
}

export function reportOutline({ name, ok, sources, gate }: Report): Outline & { verdict: VerdictOutline } {
  const parts = sources.map((source) => sourceOutline(source, gate));
  // A gate's conditions sum up its sources, which is all that the terminal needs of them.
  const [first = [], ...others] = parts.map(({ sections }) =>
    sections.map((one) => (gate ? { ...one, brief: [] } : one)),
  );
  // A gate repeats the risks of its sources.
  const risks = [...new Set((gate ? [gate] : sources).flatMap(({ risks }) => risks).map(({ message }) => message))];
  const sentence = parts.map((part) => part.sentence).join(' ');
  const verdict = gate ? gateVerdict(gate) : { tone: toneOf(ok), word: ok ? 'Holds' : 'Does not hold', sentence };
  const appendix = parts.flatMap((part) => part.appendix ?? []);
  return {
    name,
    title: gate ? `${name}, cutover to ${gate.to}` : parts[0]?.title,
    verdict: { ...verdict, notes: [span('detail', 'This covers only the consumers and payloads tested.')] },
    about: parts.map(({ about }) => about).join(''),
    risks: risks.length,
    sections: [
      ...(gate ? [gateSection(gate), blindSection(gate)] : []),
      ...first,
      risksSection(risks),
      ...others.flat(),
      ...appendix,
    ],
    written: (gate ?? sources[0])?.written,
  };
}
