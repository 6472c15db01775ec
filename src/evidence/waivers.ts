import type { CheckKind, Project, Waiver } from '../project/project.js';
import { DAY_MS, parseTime } from '../project/time.js';

/** A failing check, as a waiver selects it. */
export interface Subject {
  build: string;
  version: string;
  fixture: CheckKind;
  field: string | null;
  scenario: string | null;
}

/** A waiver as an answer shows it. */
export interface WaiverUse {
  /** Its line in the matrix file. */
  line: number;
  build: string[];
  fixture: CheckKind[];
  reason: string;
  until: string | null;
  /** `stale`: it matches no failing check. `expired`: it would, but its time is up. */
  status: 'applied' | 'expired' | 'stale';
  /** How many failing checks it matches. */
  matches: number;
}

type Command = NonNullable<Waiver['only']>;

const selects = (names: readonly string[] | undefined, name: string | null): boolean =>
  names === undefined || (name !== null && names.includes(name));

/** The one command that runs every check that a waiver names, and so can tell that it is stale. */
function judgedBy({ only, fixture }: Waiver): Command | undefined {
  const generated = fixture.filter((kind) => kind === 'valid' || kind === 'retyped');
  return only ?? (generated.length === 0 ? 'run' : generated.length === fixture.length ? 'fuzz' : undefined);
}

/** Applies a project's waivers to one command's failing checks, and keeps count. */
export class Waivers {
  private readonly counts = new Map<Waiver, number>();
  private readonly command: Command;
  private readonly now: number;

  constructor(project: Pick<Project, 'waivers'>, command: Command, now: number) {
    for (const waiver of project.waivers) if ((waiver.only ?? command) === command) this.counts.set(waiver, 0);
    this.command = command;
    this.now = now;
  }

  /** Whether a waiver covers this failing check, or `count` alike. */
  cover(subject: Subject, count: number = 1): boolean {
    let covered = false;
    for (const [waiver, before] of this.counts) {
      if (
        !(['build', 'version', 'fixture', 'field', 'scenario'] as const).every((key) =>
          selects(waiver[key], subject[key]),
        )
      )
        continue;
      this.counts.set(waiver, before + count);
      covered ||= !this.hasExpired(waiver);
    }
    return covered;
  }

  /** The waivers that matched something, and those that this command can tell are stale. */
  uses(): WaiverUse[] {
    return [...this.counts]
      .filter(([waiver, matches]) => matches > 0 || judgedBy(waiver) === this.command)
      .map(([waiver, matches]) => {
        const { position, build, fixture, reason, until = null } = waiver;
        const status = matches === 0 ? 'stale' : this.hasExpired(waiver) ? 'expired' : 'applied';
        return { line: position.line, build, fixture, reason, until, status, matches };
      });
  }

  /** A bare date is the last day on which it applies. */
  private hasExpired({ until }: Waiver): boolean {
    if (until === undefined) return false;
    return this.now > (parseTime(until) as number) + (until.length === 10 ? DAY_MS - 1 : 0);
  }
}

/** The narrowest one-line waiver that covers some failing checks, ready to paste. */
export function waiverFor(subjects: readonly Subject[], only?: Command): string {
  const quote = (name: string): string =>
    /^(?!null$|true$|false$)[a-z][\w@./-]*$/i.test(name) ? name : JSON.stringify(name);
  const parts = (['build', 'version', 'fixture', 'field'] as const).flatMap((key) => {
    const names = [...new Set(subjects.map((subject) => subject[key]))];
    if (names.includes(null)) return [];
    const quoted = (names as string[]).map(quote);
    return [`${key}: ${quoted.length > 1 ? `[${quoted.join(', ')}]` : quoted[0]}`];
  });
  return `- { ${[...parts, ...(only ? [`only: ${only}`] : []), 'reason: WHY'].join(', ')} }`;
}
