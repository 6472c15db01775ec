// `run --check`: runs and reports a single check.

import { FourcellError } from '../problems/error.js';
import type { RunAnswer } from './answer.js';
import { isFailing } from './findings.js';
import { makeCheckIdPrefix } from './packed.js';

/** Narrows an answer to one check, its cell and its finding. */
export function narrowToCheck(answer: RunAnswer, id: string): RunAnswer {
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

/**
 * Whether a check may belong to a scenario. Its id starts with a hash of that name, so other scenarios need not run.
 */
export function mayBelongToScenario(id: string, scenario: string): boolean {
  return id.startsWith(makeCheckIdPrefix(scenario));
}
