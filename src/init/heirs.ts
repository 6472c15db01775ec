import type { Changed } from '../impact/changed.js';
import { withMoves } from '../impact/moves.js';
import { factorAt, type PayloadPair } from '../impact/pairs.js';
import { type Both, both, VERSIONS } from '../impact/samples/both.js';
import type { Column } from '../impact/samples/columns.js';
import { Shape } from '../impact/shape.js';
import { formatPath } from '../json/path.js';
import { projectFromArguments } from '../project/load.js';
import type { Sample } from './sample.js';

/** Where each of some old columns seems to be among some new ones: at its own path, or where `impact` says it moved. */
export function heirsOf(samples: Both<Sample>, columns: Both<Column[]>): Map<Column, Column> {
  const project = projectFromArguments({ fourcell: 1, name: 'samples', versions: { v1: {}, v2: {} } });
  const pair: PayloadPair = [samples[0].payload, samples[1].payload];
  const byPath = both((age) => new Map(columns[age].map((column) => [column.text, column])));
  const [removed, added] = both((age) => {
    const root = Shape.of(project, { version: VERSIONS[age], given: [], traced: [pair[age]] }, new Set());
    return columns[age]
      .filter(({ text }) => !byPath[1 - age]?.has(text))
      .map(({ path }): Changed => {
        const shape = path.reduce((outer, step) => outer.child(step), root);
        return { kind: age === 0 ? 'removed' : 'added', old: shape, next: shape, inSchema: false };
      });
  });
  const moves = withMoves([...removed, ...added], (old, next) => factorAt([pair], old, next)).filter((c) => c.moved);
  const movedTo = new Map(moves.map(({ old, next }) => [formatPath(old.path), formatPath(next.path)]));
  return new Map(
    columns[0].flatMap((old) => {
      const heir = byPath[1].get(movedTo.get(old.text) ?? old.text);
      return heir ? [[old, heir] as const] : [];
    }),
  );
}
