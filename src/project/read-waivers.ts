// Reads and checks the `waivers` section of the matrix file.

import type { Location, Path } from '../base/json/path.js';
import type { MatrixFile } from './matrix-file.js';
import type { Waiver } from './project.js';
import { type RawWaiver, toList } from './raw.js';
import { parseTime } from './time.js';

type Selector = 'build' | 'version' | 'field' | 'scenario';

/** The names that each selector may use. A selector is absent if its section of the file could not be read. */
type KnownNames = Partial<Record<Selector, string[]>>;

function readPercentage(file: MatrixFile, at: Location, written: RawWaiver['atMost']): number | undefined {
  if (written === undefined) return undefined;
  const percent = /^\d+(\.\d+)?%$/.test(String(written)) ? Number.parseFloat(String(written)) : Number.NaN;
  if (percent <= 100) return percent;
  return file.report(at, `${written} is not a share of the payloads`, 'Write a percentage up to 100%, such as 3%.');
}

function readWaiver(file: MatrixFile, at: Location, raw: RawWaiver, known: KnownNames): Waiver {
  const readNames = (selector: Selector): string[] | undefined => {
    const written = raw[selector];
    const names = known[selector];
    if (written === undefined) return undefined;
    for (const [i, name] of toList(written).entries()) {
      if (names) file.checkName([...at, selector, ...(Array.isArray(written) ? [i] : [])], name, names, selector);
    }
    return toList(written);
  };
  const readPaths = (key: 'path' | 'except'): Path[] | undefined => {
    if (raw[key] === undefined) return undefined;
    return toList(raw[key])
      .map((text, i) => file.readPath([...at, key, i], text))
      .filter((path) => path !== undefined);
  };
  const { only, reason, until } = raw;
  if (until !== undefined && parseTime(until) === undefined) {
    file.report([...at, 'until'], `${until} is not a date`, 'Write it as 2027-01-31.');
  }
  if (reason.trim() === '') file.report([...at, 'reason'], 'a waiver needs a reason', 'Say why it is accepted.');
  return {
    build: readNames('build') ?? [],
    version: readNames('version'),
    field: readNames('field'),
    scenario: readNames('scenario'),
    fixture: toList(raw.fixture),
    outcome: raw.outcome === undefined ? undefined : toList(raw.outcome),
    path: readPaths('path'),
    except: readPaths('except'),
    cause: raw.cause === undefined ? undefined : toList(raw.cause),
    atMost: readPercentage(file, [...at, 'atMost'], raw.atMost),
    only,
    reason,
    until,
    position: file.yaml.findPosition(at),
  };
}

export function readWaivers(file: MatrixFile, raws: RawWaiver[], known: KnownNames): Waiver[] {
  return raws.map((raw, index) => readWaiver(file, ['waivers', index], raw, known));
}
