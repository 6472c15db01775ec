import { formatPath } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { ContractProblem } from './answer.js';
import { documentsIn } from './documents.js';
import type { Fault, Judged } from './fault.js';
import { linesAt } from './lines.js';

const MOST_PROBLEMS = 1000;

/** One payload or call, with what is wrong with it. */
export interface Case {
  source: string;
  line?: number | undefined;
  tool?: string | undefined;
  problems: ContractProblem[];
}

/** Finds the payloads or calls of a document, and judges each. */
export type Examine = (document: Json) => Judged[];

export function asPayload(faultsOf: (payload: Json) => Fault[]): Examine {
  return (document) => [{ at: [], faults: faultsOf(document) }];
}

/** Counts what was checked, and keeps the first problems. `onCase` hears of everything. */
export class Tally {
  checked = 0;
  failed = 0;
  omitted = 0;
  readonly problems: ContractProblem[] = [];
  private readonly onCase: ((found: Case) => void) | undefined;

  constructor(onCase?: (found: Case) => void) {
    this.onCase = onCase;
  }

  read(source: string, text: string, examine: Examine): void {
    for (const document of documentsIn(text, source)) {
      if ('unreadable' in document) {
        const hint = 'Give one JSON value, or one on each line. A program should log to stderr.';
        this.flag(source, 'not-json', `cannot be read as JSON: ${document.unreadable}`, hint, document.line);
        continue;
      }
      const judged = examine(document.value);
      const places = judged.flatMap(({ at, faults }) => [at, ...faults.map(({ location }) => [...at, ...location])]);
      const lines = linesAt(document.text, places).values();
      const nextLine = (): number => document.line + (lines.next().value as number) - 1;
      for (const { tool, faults } of judged) {
        const line = nextLine();
        const problems = faults.map(({ code, location, message, hint }) => {
          return { code, path: formatPath(location), message, hint, source, line: nextLine(), tool };
        });
        this.checked++;
        if (problems.length > 0) this.failed++;
        this.add({ source, line, tool, problems });
      }
    }
  }

  /** A problem with an input as a whole, or with a line of it that holds nothing to check. */
  flag(source: string, code: string, message: string, hint: string, line?: number): void {
    this.add({ source, line, problems: [{ code, path: '$', message, hint, source, line }] });
  }

  private add(found: Case): void {
    const kept = found.problems.slice(0, MOST_PROBLEMS - this.problems.length);
    this.problems.push(...kept);
    this.omitted += found.problems.length - kept.length;
    this.onCase?.(found);
  }
}
