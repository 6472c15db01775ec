import type { Risk } from '../../evidence/finding.js';
import type { GateAnswer } from '../../gate/answer.js';
import { list } from '../../problems/words.js';
import type { Report, ReportSource } from '../report.js';
import {
  type Block,
  explained,
  type Outline,
  type Section,
  span,
  text,
  toneOf,
  type VerdictOutline,
} from './blocks.js';
import { fuzzOutline } from './fuzz.js';
import { blindSection, gateSection, gateVerdict } from './gate.js';
import { impactOutline } from './impact.js';
import { replayOutline } from './replay.js';
import { reservationsOf } from './reservations.js';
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

function risksSection(risks: readonly Risk[]): Section {
  const items = risks.map(({ code, message }) => [message, explained(code)]);
  const head = { id: 'risks', title: 'Open risks' };
  if (items.length === 0) return { ...head, blocks: [text('None was found.')], brief: [] };
  const about = 'These fail nothing, but a reviewer must still weigh them.';
  return { ...head, about, blocks: [{ kind: 'list', noun: 'risk', items }] };
}

/** A gate has one section for the findings of all its sources, and its conditions are all that the terminal needs. */
function gathered(parts: readonly SourceOutline[]): Section[][] {
  const causes = parts
    .flatMap(({ sections }) => sections.flatMap(({ blocks }) => blocks))
    .flatMap((block): Block[] => (block.causes ? [{ ...block, title: block.causes }] : []));
  return parts.map(({ sections }) =>
    sections.map((one) => {
      const blocks = one.id === 'findings' ? causes : one.blocks.filter((block) => !block.causes);
      return { ...one, blocks, brief: [] };
    }),
  );
}

export function reportOutline(report: Report): Outline & { verdict: VerdictOutline } {
  const { name, ok, sources, gate } = report;
  const parts = sources.map((source) => sourceOutline(source, gate));
  const [first = [], ...others] = gate ? gathered(parts) : parts.map(({ sections }) => sections);
  // A gate repeats the risks of its sources.
  const all = (gate ? [gate] : sources).flatMap((source) => source.risks);
  const risks = [...new Map(all.map((risk) => [risk.message, risk])).values()];
  const sentence = parts.map((part) => part.sentence).join(' ');
  const heading = parts[0]?.heading ?? { as: toneOf(ok), text: ok ? 'Holds' : 'Does not hold' };
  const leftOut = sources[0]?.consumersLeftOut;
  const skips = leftOut && `Left out by --consumer, and so untested: ${list(leftOut)}.`;
  const verdict = gate ? gateVerdict(gate) : { tone: heading.as, word: heading.text, sentence, skips };
  const findings = gate ? first.filter(({ id }) => id === 'findings') : [];
  const appendix = parts.flatMap((part) => part.appendix ?? []);
  return {
    name,
    title: gate ? `${name}, cutover to ${gate.to}, as of ${gate.asOf}` : parts[0]?.title,
    verdict: {
      ...verdict,
      reservations: reservationsOf(report),
      notes: [span('detail', 'This covers only the consumers and payloads tested.')],
    },
    about: parts.map(({ about }) => about).join(''),
    risks: risks.length,
    order: parts[0]?.order,
    sections: [
      ...(gate ? [gateSection(gate), ...findings, blindSection(gate)] : []),
      ...first.filter((section) => !findings.includes(section)),
      risksSection(risks),
      ...others.flat(),
      ...appendix,
    ],
    written: (gate ?? sources[0])?.written,
  };
}
