import type { MatrixFile } from './matrix-file.js';
import type { Waiver } from './project.js';
import { listOf, type RawWaiver } from './raw.js';
import { parseTime } from './time.js';

type Selector = 'build' | 'version' | 'field' | 'scenario';

/** `names` lacks a selector whose section could not be read. */
export function readWaivers(file: MatrixFile, raws: RawWaiver[], names: Partial<Record<Selector, string[]>>): Waiver[] {
  return raws.map((raw, index) => {
    const at = ['waivers', index];
    const select = (selector: Selector): string[] | undefined => {
      const [written, known] = [raw[selector], names[selector]];
      for (const [i, name] of known ? listOf(written).entries() : []) {
        file.refers([...at, selector, ...(Array.isArray(written) ? [i] : [])], name, known as string[], selector);
      }
      return written === undefined ? undefined : listOf(written);
    };
    const { only, reason, until } = raw;
    if (until !== undefined && parseTime(until) === undefined) {
      file.report([...at, 'until'], `${until} is not a date`, 'Write it as 2027-01-31.');
    }
    if (reason.trim() === '') file.report([...at, 'reason'], 'a waiver needs a reason', 'Say why it is accepted.');
    const selectors = { build: select('build') ?? [], version: select('version'), field: select('field') };
    const path =
      raw.path === undefined
        ? undefined
        : listOf(raw.path).flatMap((text, i) => {
            const found = file.path([...at, 'path', i], text);
            return found ? [found] : [];
          });
    const outcome = raw.outcome === undefined ? undefined : listOf(raw.outcome);
    const position = file.yaml.positionOf(at);
    return {
      ...selectors,
      scenario: select('scenario'),
      fixture: listOf(raw.fixture),
      outcome,
      path,
      only,
      reason,
      until,
      position,
    };
  });
}
