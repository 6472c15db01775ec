import type { Bounded } from '../evidence/bounded.js';
import type { Cause } from '../evidence/cause.js';
import { causesOf } from '../evidence/conclude.js';
import { counted, digits } from '../problems/words.js';
import type { ReplayFinding } from './answer.js';
import { CATEGORIES, type Category, type SourceLedger, type Terms } from './ledger.js';

const ASIDE: Readonly<Record<Category, { words: string; cure: string }>> = {
  unreadable: { words: 'cannot be read', cure: 'Check recordsPath, where and payloadPath' },
  unknownVersion: { words: 'cannot be given a version', cure: 'Set version or versionPath, or list the version' },
  invalid: { words: 'failed the schema', cure: 'Correct the schema if it is stricter than the producer' },
  conflicts: { words: 'had dual fields that disagree', cure: 'Mend the producer, or give the field a prefer- policy' },
};

/** Commonest first. */
export function byCount({ entries, rest }: Bounded<Cause>): Bounded<Cause> {
  return { entries: entries.toSorted(([, a], [, b]) => b.count - a.count), rest };
}

/** The most records of a category that a source accepts. */
export function toleranceOf(
  { tolerate }: Pick<Terms['sources'][number], 'tolerate'>,
  category: Category,
  total: number,
): number {
  const limit = tolerate[category] ?? 0;
  // The margin keeps a share that is met exactly, such as 29% of 100, from failing in binary floats.
  return typeof limit === 'number' ? limit : Math.floor((Number.parseFloat(limit) * total) / 100 + 1e-9);
}

/** What is wrong with one source's records, and what of that is tolerated. */
export function sourceFindings(
  source: Terms['sources'][number],
  ledger: SourceLedger,
): { findings: Omit<ReplayFinding, 'id'>[]; tolerated: string[] } {
  const { name } = source;
  const about = { cells: [], line: null };
  const hint = 'What follows the break is lost, so it cannot be tolerated. Fetch the input again, or leave it out.';
  const findings = ledger.damage.map(
    (message): Omit<ReplayFinding, 'id'> => ({
      code: 'damaged-input',
      message: message.replace(/\.$/, ''),
      hint,
      count: 0,
      locations: [],
      ...about,
    }),
  );
  const tolerated: string[] = [];
  for (const category of CATEGORIES.filter((kind) => ledger.records[kind] > 0)) {
    const { words, cure } = ASIDE[category];
    const [count, limit] = [ledger.records[category], toleranceOf(source, category, ledger.records.total)];
    const causes = causesOf(byCount(ledger.causes[category])).map(([, cause]) => cause);
    if (count <= limit) {
      const [first] = causes[0]?.locations ?? [];
      tolerated.push(
        `Tolerated in ${name}: ${counted(count, 'record')} that ${words} (${first?.file}:${first?.line}: ${causes[0]?.message})`,
      );
      continue;
    }
    const allowance = limit > 0 ? `${digits(limit)} ${limit === 1 ? 'is' : 'are'} tolerated` : 'none is tolerated';
    for (const cause of causes) {
      const message = `${counted(cause.count, 'record')} of ${name} ${words}: ${cause.message}`;
      findings.push({
        count: cause.count,
        locations: cause.locations,
        code: category.replace('V', '-v'),
        message,
        hint: `${cure}; or raise tolerate.${category}, as ${allowance}.`,
        ...about,
      });
    }
  }
  return { findings, tolerated };
}
