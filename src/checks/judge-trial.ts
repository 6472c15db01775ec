import { allowedForm, isAllowed } from '../fields/allowed.js';
import { placeOf } from '../fields/field.js';
import { withDefaults } from '../fields/field-values.js';
import type { Json } from '../json/value.js';
import type { Fixture } from '../judge/fixture.js';
import { judge } from '../judge/judge.js';
import { isRefusal, type Result } from '../judge/result.js';
import type { Rule } from '../judge/rule.js';
import { buildsOf, homeBuild, type Project } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import { homeResults, type Judged, judgeAgreement, type RoutedCell, wasRounded } from './agreement.js';
import type { Dependence } from './dependence.js';
import { runOne } from './route.js';

/** What a cell's trials are measured against. */
export interface Standard {
  /** The scenario's reference; for a drifted payload, the reading before it drifted. */
  reference: Result | undefined;
  context: Json;
  dependence: Dependence;
  depends(trial: Fixture): boolean;
  /** What every rule has besides: `mayRefuse` in a scenario that the build's version cannot express, and so on. */
  base: Omit<Rule, 'kind' | 'expected'>;
}

function ruleFor(project: Project, version: string, trial: Fixture, standard: Standard): Rule {
  const { base, reference: expected } = standard;
  const preserve = (mayRefuse: boolean): Rule => ({
    ...base,
    kind: 'preserve',
    expected,
    mayRefuse: base.mayRefuse || mayRefuse,
  });
  switch (trial.fixture) {
    case 'base':
      return { ...preserve(false), needsValidOutput: true };
    case 'dual': {
      const cells = buildsOf(project).flatMap((build) => build.cells);
      return preserve(!cells.some((cell) => cell.version === version && cell.claim === 'dual-field'));
    }
    case 'extra':
      return preserve(!isAllowed(project, version, trial.plain));
    case 'conflict':
      if (trial.field?.conflict?.startsWith('prefer')) return preserve(true);
      return { ...base, kind: 'conflict', expected, depends: standard.depends(trial) };
    case 'valid':
      return preserve(false);
    default:
      return { ...base, kind: 'absence', expected, depends: standard.depends(trial) };
  }
}

/** Runs a trial through a cell and judges it by its fixture's rule. Undefined if there is nothing to compare it with. */
export async function judgeTrial(
  runners: Runners,
  routed: RoutedCell,
  trial: Fixture,
  given: Standard,
): Promise<Judged | undefined> {
  const { project } = runners;
  const { cell, route } = routed;
  const { fixture, field, plain, payload } = trial;
  const { context, dependence } = given;
  const standard = { ...given, base: { ...given.base, addedKeys: trial.addedKeys } };
  const run = await runOne(runners, cell.build, route, payload, context);
  const place = field && placeOf(field, cell.version);
  const isState =
    place !== undefined && (fixture === 'missing' || fixture === 'null') && Boolean(field?.optional || field?.default);

  if (!isState && fixture !== 'zero' && !trial.departs) {
    const rule = ruleFor(project, cell.version, trial, standard);
    rule.rounded =
      rule.kind === 'preserve' && wasRounded(runners, routed, plain, run) ? (rule.rounded ?? 'fails') : undefined;
    return { rule, run, verdict: judge(rule, run) };
  }

  // These payloads say something other than the scenario does, so home must tell what that is.
  const isDefault = isState && field?.default !== undefined && !(field.optional && fixture === 'null');
  const meant = isDefault && field && place ? withDefaults(field, place, plain) : plain;
  if (meant === undefined) return undefined;
  const { build, consumer } = runners.build(cell.build);
  const isHomeBuild = homeBuild(consumer, cell.version) === build && !isDefault && !trial.departs;
  const [expected] = await homeResults(
    runners,
    routed,
    [{ payload: allowedForm(project, cell.version, meant) ?? meant, context }],
    dependence,
    isHomeBuild ? [run] : undefined,
  );
  if (isState && !isDefault && build.reads === cell.version && isRefusal(run.result)) {
    const rule: Rule = {
      kind: 'preserve',
      expected: undefined,
      mayRefuse: !isAllowed(project, cell.version, plain),
    };
    return { rule, run, verdict: judge(rule, run) };
  }
  const mayRefuse = standard.base.mayRefuse || trial.departs || (isDefault && fixture === 'null');
  return judgeAgreement(runners, routed, meant, run, expected, dependence, { ...standard.base, mayRefuse });
}
