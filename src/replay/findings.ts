// Words the findings about a source's own records: inputs that break off, and records that were set aside.

import type { Bounded } from '../evidence/bounded.js';
import type { Cause } from '../evidence/cause.js';
import { listCausesWithKeys } from '../evidence/conclude.js';
import { makeGeneralFinding } from '../evidence/finding.js';
import { formatCount, formatNumber } from '../problems/words.js';
import type { ReplayFinding } from './answer.js';
import { CATEGORIES, type Category, type SourceLedger, type Terms } from './ledger.js';

type SourceTerms = Terms['sources'][number];

const WORDING: Readonly<Record<Category, { code: string; fault: string; cure: string }>> = {
  unreadable: { code: 'unreadable', fault: 'cannot be read', cure: 'Check recordsPath, where and payloadPath' },
  unknownVersion: {
    code: 'unknown-version',
    fault: 'cannot be given a version',
    cure: 'Set version or versionPath, or list the version',
  },
  invalid: {
    code: 'invalid',
    fault: 'failed the schema',
    cure: 'Correct the schema if it is stricter than the producer',
  },
  conflicts: {
    code: 'conflicts',
    fault: 'had dual fields that disagree',
    cure: 'Mend the producer, or give the field a prefer- policy',
  },
};

/** Puts the commonest cause first. */
export function sortByCount({ entries, rest }: Bounded<Cause>): Bounded<Cause> {
  return { entries: entries.toSorted(([, a], [, b]) => b.count - a.count), rest };
}

/** The most records of a category that a source accepts, out of `total`. */
export function countTolerated({ tolerate }: Pick<SourceTerms, 'tolerate'>, category: Category, total: number): number {
  const limit = tolerate[category] ?? 0;
  // The margin keeps a share that is met exactly, such as 29% of 100, from failing in binary floats.
  return typeof limit === 'number' ? limit : Math.floor((Number.parseFloat(limit) * total) / 100 + 1e-9);
}

/** The findings about one source's records, and a sentence for each category whose records are tolerated. */
export function listSourceFindings(
  source: SourceTerms,
  ledger: SourceLedger,
): { findings: Omit<ReplayFinding, 'id'>[]; tolerated: string[] } {
  const findings: Omit<ReplayFinding, 'id'>[] = [];
  const tolerated: string[] = [];
  for (const damage of ledger.damage) {
    const hint = 'What follows the break is lost, so it cannot be tolerated. Fetch the input again, or leave it out.';
    findings.push({ ...makeGeneralFinding('damaged-input', damage.replace(/\.$/, ''), hint), locations: [] });
  }
  for (const category of CATEGORIES) {
    const total = ledger.records[category];
    if (total === 0) continue;
    const { code, fault, cure } = WORDING[category];
    const limit = countTolerated(source, category, ledger.records.total);
    const causes = listCausesWithKeys(sortByCount(ledger.causes[category])).map(([, cause]) => cause);
    if (total <= limit) {
      const place = causes[0]?.locations[0];
      const example = `${place?.file}:${place?.line}: ${causes[0]?.message}`;
      tolerated.push(`Tolerated in ${source.name}: ${formatCount(total, 'record')} that ${fault} (${example})`);
      continue;
    }
    const allowance =
      limit > 0 ? `${formatNumber(limit)} ${limit === 1 ? 'is' : 'are'} tolerated` : 'none is tolerated';
    const hint = `${cure}; or raise tolerate.${category}, as ${allowance}.`;
    for (const { count, locations, message: reason } of causes) {
      const message = `${formatCount(count, 'record')} of ${source.name} ${fault}: ${reason}`;
      findings.push({ ...makeGeneralFinding(code, message, hint), count, locations });
    }
  }
  return { findings, tolerated };
}
