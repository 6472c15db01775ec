// The answer of `verify`, and the loop that fills it: it runs a check over each JSON document of an input, and counts
// the results.

import { getOrCreate } from '../../base/collections.js';
import { splitDocuments } from '../../base/files/documents.js';
import { decodeText } from '../../base/files/read.js';
import { formatPath, type Key, type Location } from '../../base/json/path.js';
import { walkText } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import type { Issue } from '../../schema/issues.js';

/** One way in which a payload or a tool call breaks its contract. */
export interface ContractProblem {
  /** `missing-key`, `undeclared-key`, `wrong-type`, `unknown-tool` and so on. */
  code: string;
  /** Inside the payload, or inside the call's arguments. `$` is the whole of it. */
  path: string;
  message: string;
  hint?: string | undefined;
  /** The file, `stdin`, or the command or producer that printed it. */
  source?: string | undefined;
  /** The line in `source`. */
  line?: number | undefined;
  /** For a tool call: the name that was called. */
  tool?: string | undefined;
}

export interface ProducerResult {
  name: string;
  emits: string;
  /** Its line in the matrix file. */
  line: number;
  ok: boolean;
  /** How many payloads it printed. */
  checked: number;
  problems: ContractProblem[];
}

export interface VerifyAnswer {
  fourcell: 1;
  command: 'verify';
  ok: boolean;
  mode: 'schema' | 'version' | 'tools' | 'producers';
  /** The schema, the version, the tools' path or the matrix file. */
  against: string;
  /** How many payloads or calls there were. */
  checked: number;
  /** How many of them have a problem. */
  failed: number;
  /** The first 1,000 in the order of the input, or the first 1,000 of each producer. */
  problems: ContractProblem[];
  /** How many more problems there are. */
  omitted: number;
  producers?: ProducerResult[] | undefined;
  /** The reports that were written, or that would be in a dry run. */
  written?: string[] | undefined;
}

/** The locations that are looked for, as a tree of their keys. */
interface KeyTree {
  line?: number;
  children: Map<Key, KeyTree>;
}

/** Reads a valid JSON text once. A location that is absent gets the line of the container that should hold it. */
function findLines(text: string, locations: readonly Location[]): number[] {
  if (locations.length === 0 || !text.includes('\n')) return locations.map(() => 1);
  const root: KeyTree = { children: new Map() };
  const routes = locations.map((location) => {
    let node = root;
    // `walkText` gives the whole value the key 0.
    return [0, ...location].map((key) => {
      node = getOrCreate(node.children, key, () => ({ children: new Map() }));
      return node;
    });
  });
  walkText<KeyTree | undefined>(text, root, (parent, key, line) => {
    const node = parent?.children.get(key);
    if (node) node.line ??= line;
    return node;
  });
  return routes.map((route) => route.findLast(({ line }) => line)?.line ?? 1);
}

const MAX_PROBLEMS = 1000;

/** A problem with one value, before its source and line are known. */
export type ContractIssue = Pick<Issue, 'location'> & Pick<ContractProblem, 'code' | 'message' | 'hint'>;

/** One payload or call, with what is wrong with it. */
export type VerifiedCase = Pick<ContractProblem, 'line' | 'tool'> & { source: string; problems: ContractProblem[] };

/** A payload, call or result that was checked. `at` is its place in the document, and issues are relative to that. */
export interface CheckedValue {
  at: Location;
  tool?: string | undefined;
  issues: ContractIssue[];
  /** What it adds to the counts. A result does not count as another call, and fails its call at most once. */
  counts?: { checked: number; failed: number };
}

/** Finds the payloads or calls of a document, and checks each. */
export type DocumentCheck = (document: Json) => CheckedValue[];

/** An issue with a payload or call as a whole. */
export function makeRootIssue(code: string, message: string, hint?: string): ContractIssue[] {
  return [{ code, location: [], message, hint }];
}

/** Treats each document as one payload. */
export function checkAsPayload(findIssues: (payload: Json) => ContractIssue[]): DocumentCheck {
  return (document) => [{ at: [], issues: findIssues(document) }];
}

/** Counts what was checked, and keeps the first problems. `onCase` is called for every payload or call. */
export class ProblemTally {
  checked = 0;
  failed = 0;
  omitted = 0;
  readonly problems: ContractProblem[] = [];

  constructor(private readonly onCase?: (found: VerifiedCase) => void) {}

  /** Checks one input, and returns whether it held anything. */
  read(source: string, text: string, examine: DocumentCheck): boolean {
    let hasContent = false;
    for (const document of splitDocuments(text, source)) {
      if ('unreadable' in document) {
        const hint = 'Give one JSON value, or one on each line. A program should log to stderr.';
        this.addProblem(source, 'not-json', `cannot be read as JSON: ${document.unreadable}`, hint, document.line);
        hasContent = true;
        continue;
      }
      const found = examine(document.value);
      const places = found.flatMap(({ at, issues }) => [at, ...issues.map(({ location }) => [...at, ...location])]);
      const lines = findLines(document.text, places).values();
      const nextLine = (): number => document.line + (lines.next().value as number) - 1;
      for (const { tool, issues, counts } of found) {
        const line = nextLine();
        const problems = issues.map(({ code, location, message, hint }) => {
          return { code, path: formatPath(location), message, hint, source, line: nextLine(), tool };
        });
        hasContent = true;
        this.checked += counts?.checked ?? 1;
        this.failed += counts?.failed ?? Number(issues.length > 0);
        this.add({ source, line, tool, problems });
      }
    }
    return hasContent;
  }

  /** Like `read`, for what a command printed. Bytes that are not text are a finding, since it is at fault. */
  readOutput(source: string, output: Buffer, examine: DocumentCheck): boolean {
    let text: string;
    try {
      text = decodeText(output, source);
    } catch {
      this.addProblem(source, 'not-json', 'its output is not UTF-8 text', 'Make it print JSON in UTF-8.');
      return true;
    }
    return this.read(source, text, examine);
  }

  /** Adds a problem with an input as a whole, or with a line of it that holds nothing to check. */
  addProblem(source: string, code: string, message: string, hint: string, line?: number): void {
    this.add({ source, line, problems: [{ code, path: '$', message, hint, source, line }] });
  }

  private add(found: VerifiedCase): void {
    const kept = found.problems.slice(0, MAX_PROBLEMS - this.problems.length);
    this.problems.push(...kept);
    this.omitted += found.problems.length - kept.length;
    this.onCase?.(found);
  }
}
