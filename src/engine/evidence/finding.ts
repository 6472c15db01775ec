// Findings, which fail a command, and risks, which do not. Their ids stay the same from run to run.

import { sha256 } from '../../base/files/read.js';
import type { Json } from '../../base/json/value.js';
import { formatCount, formatList } from '../../base/problems/words.js';
import type { SourceName } from '../../project/project.js';
import type { WaiverUse } from './waivers.js';

/** One cause of a failure, explained once however many checks it fails. */
export interface Finding {
  /** It is the same from run to run, and is its anchor in the HTML report. */
  id: string;
  code: string;
  message: string;
  /** What to do. */
  hint: string;
  /** The cells that it is in, as `build` on `version`. Empty if it is in none. */
  cells: { build: string; version: string }[];
  /** How many checks or records it fails. */
  count: number;
  /** The line of the matrix file that it is about. */
  line: number | null;
  /** A waiver that would cover it, as a line for the matrix file. */
  waiver?: string | undefined;
  /** In `check`: the line of a commit message that would accept it. */
  trailer?: string | undefined;
  /**
   * It is about what a build does with a missing, null or extra key on its own version, and not about the migration.
   * All such findings of one build have the same `waiver`.
   */
  ownVersion?: boolean | undefined;
  /** If recorded traffic shows it: where the first few records are. */
  locations?: RecordPlace[] | undefined;
}

/** A finding before the conclusion gives it its id. */
export type NewFinding = Omit<Finding, 'id'>;

/** Makes an id from a hash of some facts, so that it does not depend on the order of findings. */
export function makeHashId(prefix: string, ...facts: unknown[]): string {
  return `${prefix}-${sha256(JSON.stringify(facts)).slice(0, 12)}`;
}

/** The id of a cause's finding. In `run` a finding may span cells, so its id does not depend on the cell. */
export function makeFindingId(command: SourceName, { build, version }: Finding['cells'][number], key: string): string {
  return command === 'run' ? makeHashId(command, key) : makeHashId(command, build, version, key);
}

/** Where a record is. */
export interface RecordPlace {
  file: string;
  line: number;
  /** Where in that line or document, if the record is not all of it. */
  path?: string | undefined;
}

export interface RecordedPayload {
  payload: Json;
  location: RecordPlace;
}

/** Makes a finding that is about no cell and no line of the matrix file. */
export function makeGeneralFinding(code: string, message: string, hint: string): NewFinding {
  return { code, message, hint, cells: [], count: 0, line: null };
}

/** Something that fails nothing, but that a reviewer must still weigh. */
export interface Risk {
  code: string;
  message: string;
}

const describeWaiver = ({ build, fixture }: WaiverUse): string => `${formatList(build)} (${fixture.join(', ')})`;

export function listStaleFindings(uses: readonly WaiverUse[]): NewFinding[] {
  const hint = 'Remove it, so that it cannot hide a later failure.';
  return uses
    .filter(({ status }) => status === 'stale')
    .map((use) => ({
      ...makeGeneralFinding('stale-waiver', `The waiver for ${describeWaiver(use)} matches no failing check`, hint),
      line: use.line,
    }));
}

/** What each command counts. */
export const COUNTED_NOUNS: Readonly<Record<SourceName, string>> = {
  run: 'check',
  fuzz: 'payload',
  replay: 'record',
  impact: 'change',
};

/** Makes one risk for each waiver that is applied or expired, however many commands used it. */
export function listWaiverRisks(sources: readonly { command: SourceName; waivers: readonly WaiverUse[] }[]): Risk[] {
  const waivers = new Map<string, { use: WaiverUse; counts: string[] }>();
  for (const { command, waivers: uses } of sources) {
    for (const use of uses.filter(({ status }) => status === 'applied' || status === 'expired')) {
      const key = JSON.stringify([use.line, use.build, use.fixture, use.reason, use.until]);
      const { counts = [] } = waivers.get(key) ?? {};
      waivers.set(key, { use, counts: [...counts, formatCount(use.matches, `failing ${COUNTED_NOUNS[command]}`)] });
    }
  }
  return [...waivers.values()].map(({ use, counts }) => {
    const { status, until, reason } = use;
    if (status === 'expired')
      return { code: 'expired-waiver', message: `The waiver for ${describeWaiver(use)} ran out after ${until}` };
    const message = `Waived ${until ? `until ${until}` : 'with no end date'}: ${formatList(counts)} of ${describeWaiver(use)}. ${reason}`;
    return { code: 'waived', message };
  });
}
