import { documentsIn } from '../files/documents.js';
import { decode } from '../files/read.js';
import { formatPath, type Location } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { Issue } from '../schema/issues.js';
import type { ContractProblem } from './answer.js';
import { linesAt } from './lines.js';

const MOST_PROBLEMS = 1000;

/** A problem with one value, before it is placed in its input. */
export type ContractIssue = Pick<Issue, 'location'> & Pick<ContractProblem, 'code' | 'message' | 'hint'>;

/** One payload or call, with what is wrong with it. */
export type Verified = Pick<ContractProblem, 'line' | 'tool'> & { source: string; problems: ContractProblem[] };

/** A payload, call or result that was checked. An issue's location continues from `at`. */
export interface Examined {
  at: Location;
  tool?: string | undefined;
  issues: ContractIssue[];
  /** What it adds to the counts. A result is no further call, and fails its call at most once. */
  counts?: { checked: number; failed: number };
}

/** Finds the payloads or calls of a document, and checks each. */
export type Examine = (document: Json) => Examined[];

/** An issue with a payload or call as a whole. */
export function wholeIssue(code: string, message: string, hint?: string): ContractIssue[] {
  return [{ code, location: [], message, hint }];
}

export function asPayload(issuesOf: (payload: Json) => ContractIssue[]): Examine {
  return (document) => [{ at: [], issues: issuesOf(document) }];
}

/** Counts what was checked, and keeps the first problems. `onCase` hears of everything. */
export class ProblemTally {
  checked = 0;
  failed = 0;
  omitted = 0;
  readonly problems: ContractProblem[] = [];

  constructor(private readonly onCase?: (found: Verified) => void) {}

  /** Checks one input, and says whether it held anything. */
  read(source: string, text: string, examine: Examine): boolean {
    let held = false;
    for (const document of documentsIn(text, source)) {
      if ('unreadable' in document) {
        const hint = 'Give one JSON value, or one on each line. A program should log to stderr.';
        this.flag(source, 'not-json', `cannot be read as JSON: ${document.unreadable}`, hint, document.line);
        held = true;
        continue;
      }
      const found = examine(document.value);
      const places = found.flatMap(({ at, issues }) => [at, ...issues.map(({ location }) => [...at, ...location])]);
      const lines = linesAt(document.text, places).values();
      const nextLine = (): number => document.line + (lines.next().value as number) - 1;
      for (const { tool, issues, counts } of found) {
        const line = nextLine();
        const problems = issues.map(({ code, location, message, hint }) => {
          return { code, path: formatPath(location), message, hint, source, line: nextLine(), tool };
        });
        held = true;
        this.checked += counts?.checked ?? 1;
        this.failed += counts?.failed ?? Number(issues.length > 0);
        this.add({ source, line, tool, problems });
      }
    }
    return held;
  }

  /** As `read`, for what a command printed. Bytes that are not text are a finding: it is the program that is at fault. */
  readOutput(source: string, output: Buffer, examine: Examine): boolean {
    let text: string;
    try {
      text = decode(output, source);
    } catch {
      this.flag(source, 'not-json', 'its output is not UTF-8 text', 'Make it print JSON in UTF-8.');
      return true;
    }
    return this.read(source, text, examine);
  }

  /** A problem with an input as a whole, or with a line of it that holds nothing to check. */
  flag(source: string, code: string, message: string, hint: string, line?: number): void {
    this.add({ source, line, problems: [{ code, path: '$', message, hint, source, line }] });
  }

  private add(found: Verified): void {
    const kept = found.problems.slice(0, MOST_PROBLEMS - this.problems.length);
    this.problems.push(...kept);
    this.omitted += found.problems.length - kept.length;
    this.onCase?.(found);
  }
}
