// Adds the results of a gate's other sources (fuzz, replay and impact) to the cells of its run.
import type { Finding } from '../../evidence/finding.js';
import type { GateAnswer } from '../../gate/answer.js';
import { blocksCoverage } from '../../gate/payload-conditions.js';
import type { CellResult } from '../../run/answer.js';
import type { GridCell, Tone } from './blocks.js';

/** A finding of `impact` blocks no gate by itself if it has no witness, or is about a retired build. */
export function chooseFindingTone(finding: Finding, gate: GateAnswer | undefined): Tone {
  return gate && !blocksCoverage(finding, gate) ? 'warn' : 'bad';
}

/** The cell then holds only if it holds in every source. */
export function addOtherResults(cell: CellResult, gate: GateAnswer): GridCell {
  const { fuzz, replay, impact } = gate.evidence;
  const isThisCell = ({ build, version }: Finding['cells'][number]): boolean =>
    build === cell.build && version === cell.version;
  const sources = { 'generated payloads': fuzz, 'recorded payloads': replay, 'changed paths': impact };
  const otherResults = Object.entries(sources).map(([payloadKind, source]) => ({
    payloadKind,
    waived: source?.cells.find(isThisCell)?.waived ?? 0,
    findings: (source?.findings ?? [])
      .filter(({ cells }) => cells.some(isThisCell))
      .map((finding) => ({ ...finding, tone: source === impact ? chooseFindingTone(finding, gate) : 'bad' })),
  }));
  const fails = otherResults.some(({ findings }) => findings.some(({ tone }) => tone === 'bad'));
  return { ...cell, holds: cell.holds && !fails, otherResults };
}
