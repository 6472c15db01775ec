import type { Finding } from '../../evidence/finding.js';
import type { GateAnswer } from '../../gate/answer.js';
import { blocksCoverage } from '../../gate/payload-conditions.js';
import type { CellResult } from '../../run/answer.js';
import type { GridCell, Tone } from './blocks.js';

/** A finding of `impact` blocks no gate by itself if it has no witness, or is about a retired build. */
export function findingTone(finding: Finding, gate: GateAnswer | undefined): Tone {
  return gate && !blocksCoverage(finding, gate) ? 'warn' : 'bad';
}

/** A cell with what a gate's other sources made of it. It holds only if it holds in all of them. */
export function withElsewhere(cell: CellResult, gate: GateAnswer): GridCell {
  const { fuzz, replay, impact } = gate.evidence;
  const isHere = ({ build, version }: Finding['cells'][number]): boolean =>
    build === cell.build && version === cell.version;
  const sources = { 'generated payloads': fuzz, 'recorded payloads': replay, 'changed paths': impact };
  const elsewhere = Object.entries(sources).map(([on, source]) => ({
    on,
    waived: source?.cells.find(isHere)?.waived ?? 0,
    findings: (source?.findings ?? [])
      .filter(({ cells }) => cells.some(isHere))
      .map((finding) => ({ ...finding, tone: source === impact ? findingTone(finding, gate) : 'bad' })),
  }));
  const fails = elsewhere.some(({ findings }) => findings.some(({ tone }) => tone === 'bad'));
  return { ...cell, holds: cell.holds && !fails, elsewhere };
}
