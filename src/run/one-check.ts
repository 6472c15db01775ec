import { FourcellError } from '../problems/error.js';
import type { RunAnswer } from './answer.js';
import { isFailing } from './findings.js';
import { scenarioPart } from './packed.js';

/** A run narrowed to one check: its cell, and the finding that it belongs to. */
export function onlyCheck(answer: RunAnswer, id: string): RunAnswer {
  const cell = answer.cells.find(({ checks }) => checks.some((check) => check.id === id));
  const check = cell?.checks.find((candidate) => candidate.id === id);
  if (!cell || !check) {
    throw new FourcellError(
      'usage',
      `there is no check with the id ${id}`,
      'Take an id from "fourcell run --json" or from the HTML report.',
    );
  }
  const ok = !isFailing(check);
  const findings = answer.findings
    .filter((finding) => finding.id === check.finding)
    .map((finding) => ({ ...finding, count: 1, cells: [{ build: cell.build, version: cell.version }] }));
  return {
    ...answer,
    ok,
    only: id,
    cells: [{ ...cell, holds: ok, checks: [check] }],
    findings,
    risks: [],
    waivers: [],
    producers: [],
  };
}

/** Whether a check may be of a scenario. Its id starts with a hash of that name, so that the others need not run. */
export function mayHold(id: string, scenario: string): boolean {
  return id.startsWith(scenarioPart(scenario));
}
