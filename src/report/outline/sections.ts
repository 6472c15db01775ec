import type { RunAnswer } from '../../run/answer.js';
import type { Report } from '../report.js';
import { type Section, section } from './blocks.js';
import { fuzzSection } from './fuzz.js';
import { gateSection } from './gate.js';
import { fieldsSection, findingSections, gridSections, producersSection, schemasSection } from './matrix.js';
import { planSection } from './plan.js';
import { replaySection } from './replay.js';
import { trafficSection } from './traffic.js';

/** Every open risk once, though a gate repeats those of its evidence. */
export function risksOf({ gate, run, fuzz, replay }: Report): string[] {
  return [
    ...new Set(
      (gate ? [gate] : [run, fuzz, replay]).flatMap((part) => part?.risks ?? []).map(({ message }) => message),
    ),
  ];
}

function risksSection(report: Report): Section[] {
  const items = risksOf(report);
  const head = { id: 'risks', title: 'Open risks' };
  if (items.length === 0) return [{ ...head, blocks: [{ kind: 'text', text: 'None was found.' }] }];
  const about = 'These fail nothing, but a reviewer must still weigh them.';
  return [{ ...head, about, blocks: [{ kind: 'list', items }] }];
}

function checksSection(run: RunAnswer): Section[] {
  const about =
    'A fixture is one test payload. Open a cell for its fixtures, and a fixture for what the build made of it.';
  return section({ id: 'checks', title: 'Cells and fixtures', about, blocks: [{ kind: 'checks', run }] });
}

/** What a report says after its verdict, in order. */
export function sectionsOf(report: Report): Section[] {
  const { run, fuzz, replay, gate } = report;
  const evidence = [
    ...(fuzz ? fuzzSection(fuzz) : []),
    ...(replay ? [...replaySection(replay), ...trafficSection(replay, gate?.exposed ?? [])] : []),
  ];
  if (!run) return [...evidence, ...risksSection(report)];
  return [
    // A gate's conditions are its verdict, and the matrix is only one of them.
    ...(gate ? gateSection(gate) : []),
    ...gridSections(run),
    ...findingSections(run),
    ...checksSection(run),
    ...risksSection(report),
    ...fieldsSection(run),
    ...producersSection(run),
    ...evidence,
    ...planSection(gate?.plan ?? run.plan),
    ...schemasSection(run),
  ];
}
