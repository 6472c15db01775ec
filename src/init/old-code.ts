import { type SessionOptions, withSession } from '../checks/session.js';
import { consumerName, type LoneCode } from '../impact/samples-project.js';
import type { Json } from '../json/value.js';
import type { Result } from '../judge/result.js';
import { FourcellError } from '../problems/error.js';
import { projectFromArguments } from '../project/load.js';
import { type Build, buildsOf, type Project, type Scenario } from '../project/project.js';
import type { RawMatrix } from '../project/raw.js';
import type { RunAnswer } from '../run/answer.js';
import { runProject } from '../run/run.js';
import { literalsOf } from '../runners/literals.js';

/** The user's code as the old build of a project that is not written yet. */
export class OldCode {
  readonly name: string;
  private readonly code: LoneCode;
  private readonly options: SessionOptions;

  constructor(code: LoneCode, options: SessionOptions) {
    [this.name, this.code, this.options] = [consumerName(code.build), code, options];
  }

  project(sections: Pick<RawMatrix, 'fields' | 'scenarios'> = {}): Project {
    const { name, code } = this;
    const consumers = { [name]: { ...code.consumer, builds: { v1: { ...code.build, handles: { v2: 'direct' } } } } };
    return projectFromArguments({ fourcell: 1, name, versions: { v1: {}, v2: {} }, consumers, ...sections });
  }

  /** The constants in its source, as the working tree has it. */
  literals(): (string | number)[] {
    const project = this.project();
    const { texts, numbers } = literalsOf((buildsOf(project)[0] as Build).code, project.dir);
    return [...texts, ...numbers];
  }

  /** What it makes of each of some old payloads. */
  results(payloads: readonly Json[]): Promise<Result[]> {
    const { context = {} } = this.code;
    const scenarios = payloads.map(
      (v1): Scenario => ({
        ...{ name: 'a sample', payloads: { v1 }, given: ['v1'], unsayable: [] },
        ...{ context, expect: {}, refuses: [], fixtures: [] },
      }),
    );
    return withSession({ ...this.project(), scenarios }, this.options, async ({ survey }) =>
      (await survey()).homes.flat(2).map(({ result }) => result),
    );
  }

  /** A project of one scenario. Undefined if it would not load. */
  projectWith(fields: RawMatrix['fields'], payloads: Record<string, Json>, reading: Json): Project | undefined {
    const sample = { payloads, context: this.code.context, expect: { [this.name]: reading } };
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
