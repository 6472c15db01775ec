import { parse } from 'node:path';
import { type SessionOptions, withSession } from '../../checks/session.js';
import { closed, opened } from '../../fields/embedded.js';
import type { Embedded } from '../../fields/field.js';
import type { Json } from '../../json/value.js';
import type { Result } from '../../judge/result.js';
import { FourcellError } from '../../problems/error.js';
import { projectFromArguments } from '../../project/load.js';
import { type Build, buildsOf, type Project, type Scenario } from '../../project/project.js';
import type { RawBuild, RawConsumer, RawMatrix } from '../../project/raw.js';
import type { RunAnswer } from '../../run/answer.js';
import { runProject } from '../../run/run.js';
import { type Literals, literalsOf } from '../../runners/literals.js';
import type { ImpactAnswer } from '../answer.js';
import { impactOf } from '../impact.js';
import type { Corpus } from '../shape.js';
import { type Both, both, VERSIONS } from './both.js';
import { migrationOf, rawVersionsOf } from './embedded-in.js';

/** Code that is named on the command line, with the keys that a matrix file would give it. */
export interface LoneCode {
  build: RawBuild;
  consumer?: Omit<RawConsumer, 'builds'>;
  context?: Json | undefined;
}

/** Payloads of two versions as they are written, and the strings in them to open. */
export interface GivenSamples {
  given: Both<Json[]>;
  embedded: Both<Embedded[]>;
  names?: Both<string>;
}

/** A name for the code: its file's, or its program's. */
function consumerName({ module, command = [] }: RawBuild): string {
  const script = command.find((word, i) => i > 0 && /^[\w./-]*\w\.(py|rb|sh|jq|[cm]?[jt]s)$/.test(word)) ?? command[0];
  return parse((module ?? script ?? '').split('#')[0] as string).name.replace(/[^\w.-]/g, '') || 'code';
}

/** The user's code as the old build of a project that has no matrix file. It takes opened payloads. */
export class OldCode {
  readonly name: string;
  readonly corpora: Both<Corpus>;
  private readonly samples: Required<GivenSamples>;
  private readonly code: LoneCode;
  private readonly options: SessionOptions;

  constructor(code: LoneCode, { given, embedded, names = VERSIONS }: GivenSamples, options: SessionOptions) {
    [this.name, this.code, this.options] = [consumerName(code.build), code, options];
    this.samples = { given, embedded, names };
    const [migration, { context = {} }] = [migrationOf(embedded), code];
    this.corpora = both((age) => ({
      version: names[age],
      given: given[age].map((payload) => ({ payload: opened(migration, VERSIONS[age], payload), context })),
      traced: [],
    }));
  }

  project(sections: Pick<RawMatrix, 'fields' | 'scenarios'> = {}): Project {
    const [{ name, code }, { given, embedded, names }] = [this, this.samples];
    const build = { ...code.build, handles: { [names[1]]: 'direct' } };
    const consumers = { [name]: { ...code.consumer, builds: { [names[0]]: build } } };
    const versions = rawVersionsOf(embedded, names);
    const project = projectFromArguments({ fourcell: 1, name, versions, consumers, ...sections });
    // This shows the project how such strings are written.
    both((age) => opened(project, names[age], given[age][0] as Json, true));
    return project;
  }

  /** The constants in its source, as the working tree has it. */
  literals(): Literals {
    const project = this.project();
    return literalsOf((buildsOf(project)[0] as Build).code, project.dir);
  }

  private withScenarios(payloads: readonly Json[]): Project {
    const [{ context = {} }, [old]] = [this.code, this.samples.names];
    const scenarios = payloads.map(
      (payload): Scenario => ({
        ...{ name: 'the old sample', payloads: { [old]: payload }, given: [old], unsayable: [] },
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

  /** What it makes of the upgrade. */
  async impact(): Promise<ImpactAnswer> {
    const { corpora, options } = this;
    const project = this.withScenarios(corpora[0].given.slice(0, 1).map(({ payload }) => payload));
    const answer = await withSession(project, options, (session) => impactOf(session, [...corpora])).catch((thrown) => {
      if (!(thrown instanceof FourcellError) || thrown.code !== 'unstable-reading') throw thrown;
      throw new FourcellError(
        thrown.code,
        thrown.message,
        'It must depend only on its payload and its context. Leave a part that does not matter out with --ignore PATH.',
      );
    });
    // There is no matrix file to point into, or to put a waiver in.
    return { ...answer, findings: answer.findings.map((finding) => ({ ...finding, line: null, waiver: undefined })) };
  }

  /** A project of one scenario. Undefined if it would not load. */
  projectWith(fields: RawMatrix['fields'], payloads: Record<string, Json>, reading: Json): Project | undefined {
    const migration = this.project();
    const written = Object.entries(payloads).map(([at, one]) => [at, closed(migration, at, one)]);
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
