import { type SessionOptions, withSession } from '../checks/session.js';
import { closed } from '../fields/embedded.js';
import type { Embedded } from '../fields/field.js';
import type { ImpactAnswer } from '../impact/answer.js';
import { impactOf } from '../impact/impact.js';
import { consumerName, type LoneCode } from '../impact/samples-project.js';
import type { Corpus } from '../impact/shape.js';
import type { Json } from '../json/value.js';
import type { Result } from '../judge/result.js';
import { FourcellError } from '../problems/error.js';
import { projectFromArguments } from '../project/load.js';
import { type Build, buildsOf, type Project, type Scenario } from '../project/project.js';
import type { RawMatrix } from '../project/raw.js';
import type { RunAnswer } from '../run/answer.js';
import { runProject } from '../run/run.js';
import { type Literals, literalsOf } from '../runners/literals.js';
import { migrationOf } from './embedded-in.js';
import { rawVersionsOf } from './matrix-text.js';
import type { Both } from './sample.js';

/** The user's code as the old build of a project that is not written yet. It takes opened payloads. */
export class OldCode {
  readonly name: string;
  private readonly embedded: Both<Embedded[]>;
  private readonly code: LoneCode;
  private readonly options: SessionOptions;

  constructor(code: LoneCode, embedded: Both<Embedded[]>, options: SessionOptions) {
    [this.name, this.code, this.embedded, this.options] = [consumerName(code.build), code, embedded, options];
  }

  project(sections: Pick<RawMatrix, 'fields' | 'scenarios'> = {}): Project {
    const { name, code } = this;
    const consumers = { [name]: { ...code.consumer, builds: { v1: { ...code.build, handles: { v2: 'direct' } } } } };
    return projectFromArguments({ fourcell: 1, name, versions: rawVersionsOf(this.embedded), consumers, ...sections });
  }

  /** The constants in its source, as the working tree has it. */
  literals(): Literals {
    const project = this.project();
    return literalsOf((buildsOf(project)[0] as Build).code, project.dir);
  }

  private withScenarios(payloads: readonly Json[]): Project {
    const { context = {} } = this.code;
    const scenarios = payloads.map(
      (v1): Scenario => ({
        ...{ name: 'the old sample', payloads: { v1 }, given: ['v1'], unsayable: [] },
        ...{ context, expect: {}, refuses: [], fixtures: [] },
      }),
    );
    return { ...this.project(), scenarios };
  }

  /** What it makes of each of some old payloads. */
  results(payloads: readonly Json[]): Promise<Result[]> {
    return withSession(this.withScenarios(payloads), this.options, async ({ survey }) =>
      (await survey()).homes.flat(2).map(({ result }) => result),
    );
  }

  impact(corpora: Both<Corpus>): Promise<ImpactAnswer> {
    const project = this.withScenarios(corpora[0].given.slice(0, 1).map(({ payload }) => payload));
    return withSession(project, this.options, (session) => impactOf(session, [...corpora])).catch((thrown) => {
      if (!(thrown instanceof FourcellError) || thrown.code !== 'unstable-reading') throw thrown;
      throw new FourcellError(thrown.code, thrown.message, 'Leave a part that does not matter out with --ignore PATH.');
    });
  }

  /** A project of one scenario. Undefined if it would not load. */
  projectWith(fields: RawMatrix['fields'], payloads: Record<string, Json>, reading: Json): Project | undefined {
    const written = Object.entries(payloads).map(([at, one]) => [at, closed(migrationOf(this.embedded), at, one)]);
    const sample = {
      payloads: Object.fromEntries(written),
      context: this.code.context,
      expect: { [this.name]: reading },
    };
    try {
      return this.project({ fields, scenarios: { sample } });
    } catch (thrown) {
      if (thrown instanceof FourcellError && thrown.code === 'invalid-matrix') return undefined;
      throw thrown;
    }
  }

  run(project: Project): Promise<RunAnswer> {
    return runProject(project, this.options);
  }
}
