// Chooses the fields and scenarios of a project around the user's code, so that its first `run` fails just if `impact` does.

import { type SessionOptions, withSession } from '../checks/session.js';
import { converter } from '../fields/convert.js';
import { closed, embeddedIssues, opened } from '../fields/embedded.js';
import type { Embedded } from '../fields/field.js';
import {
  type LoneCode,
  makeLoneProject,
  makeSampleTask,
  nameCode,
  pickSpread,
  rethrowWithFlagCure,
} from '../impact/lone-code.js';
import { type Both, both, VERSIONS } from '../infer/both.js';
import { declarableIn } from '../infer/embedded-in.js';
import type { SampleRecord } from '../infer/pairing.js';
import { equal } from '../json/equal.js';
import { type Path, parsePath } from '../json/path.js';
import type { Json } from '../json/value.js';
import { ignoring } from '../judge/interpret.js';
import { FourcellError } from '../problems/error.js';
import type { Project } from '../project/project.js';
import { listOf, type RawField } from '../project/raw.js';
import { runProject } from '../run/run.js';
import type { CodeFindings, ReadChange, ReadPayload } from './draft-task.js';

export interface DraftedScenario {
  name: string;
  /** As users see them, with embedded JSON in its strings. */
  payloads: Both<Json>;
  reading?: Json | undefined;
  /** The code misreads a situation that the old version cannot tell, so all that can be asked of it is to refuse. */
  mustRefuse?: boolean;
}

export interface CodeDraft extends Pick<CodeFindings, 'refusesUnknownKeys' | 'areUnrelated'> {
  /** The code, with the parts of its reading that vary by themselves added to `ignore`. */
  code: LoneCode;
  embedded: Both<Embedded[]>;
  changes: (ReadChange & { isDeclared: boolean })[];
  scenarios: DraftedScenario[];
}

class Drafter {
  constructor(
    private readonly code: LoneCode,
    private readonly embedded: Both<Embedded[]>,
    private readonly found: CodeFindings,
    private readonly bareProject: Project,
  ) {}

  /** The first scenario, and one more for each breaking change that it does not show by name. */
  listScenarios(declared: readonly ReadChange[]): DraftedScenario[] | undefined {
    const { sample, changes } = this.found;
    const project = this.tryToLoad(declared, undefined);
    if (!project) return undefined;
    const convert = converter(project, ...VERSIONS);
    const toScenario = (name: string, { old, reading }: ReadPayload, next: Json): DraftedScenario => ({
      name,
      payloads: both((age) => closed(this.bareProject, VERSIONS[age], age === 0 ? old : next)),
      reading:
        reading === undefined
          ? undefined
          : ignoring(
              reading,
              this.found.varyingParts.map((path) => parsePath(path) as Path),
            ),
      mustRefuse: reading === undefined,
    });
    const scenarios = [toScenario('sample', sample, sample.next ?? convert(sample.partlyNew).payload)];
    for (const change of changes) {
      const { name, kind, failure } = change;
      if (!failure) continue;
      const next = failure.next as Json;
      if (!declared.includes(change)) {
        // A finding names the first scenario that shows it, and with no field that name is all that points to the path.
        const payload = failure.isNewSituation ? { ...failure, old: next, reading: undefined } : failure;
        scenarios.unshift(toScenario(`${name}-${kind}`, payload, next));
      } else if (!equal(failure.old, sample.old)) {
        scenarios.push(toScenario(`${name}-${kind}`, failure, convert(failure.partlyNew).payload));
      }
    }
    return scenarios;
  }

  /** The project with the fields of some changes. Undefined if a matrix file would refuse it. */
  tryToLoad(declared: readonly ReadChange[], scenarios: readonly DraftedScenario[] | undefined): Project | undefined {
    const consumer = nameCode(this.code.build);
    const fields: Record<string, RawField> = Object.fromEntries(declared.flatMap((change) => change.fields));
    const rawScenarios = scenarios?.map(({ name, payloads: [v1, v2], reading, mustRefuse }) => [
      name,
      {
        payloads: { v1, v2 },
        context: this.code.context,
        ...(mustRefuse ? { refuses: consumer } : { expect: { [consumer]: reading } }),
      },
    ]);
    try {
      return makeLoneProject(this.code, VERSIONS, this.embedded, {
        fields,
        scenarios: rawScenarios && Object.fromEntries(rawScenarios),
      });
    } catch (thrown) {
      if (thrown instanceof FourcellError && thrown.code === 'invalid-matrix') return undefined;
      throw thrown;
    }
  }

  /** Whether a change can be declared beside some others. Where the code copes, the field must not make `run` fail. */
  async canDeclare(change: ReadChange, others: readonly ReadChange[], options: SessionOptions): Promise<boolean> {
    if (change.fields.length === 0 || change.failure?.isNewSituation) return false;
    const scenarios = this.listScenarios([...others, change]);
    if (!scenarios || !this.tryToLoad([...others, change], scenarios)) return false;
    if (change.failure) return true;
    const { sample } = this.found;
    const first = scenarios.find(({ name }) => name === 'sample') as DraftedScenario;
    const alone = this.tryToLoad([change], undefined);
    const next = alone && closed(this.bareProject, VERSIONS[1], converter(alone, ...VERSIONS)(sample.old).payload);
    const project = next && this.tryToLoad([change], [{ ...first, payloads: [first.payloads[0], next] }]);
    return project ? (await runProject(project, options)).ok : false;
  }
}

export async function draftAroundCode(
  records: Both<SampleRecord[]>,
  given: LoneCode,
  options: SessionOptions,
): Promise<CodeDraft> {
  const embedded = declarableIn(both((age) => pickSpread(records[age])));
  const bareProject = makeLoneProject(given, VERSIONS, embedded);
  // A scenario must hold JSON wherever its version says so, which a tool's plain error message does not.
  const usable = both((age) => {
    const isValid = ({ payload }: SampleRecord): boolean =>
      embeddedIssues(bareProject, VERSIONS[age], opened(bareProject, VERSIONS[age], payload)).length === 0;
    return records[age].some(isValid) ? records[age].filter(isValid) : records[age];
  });
  const task = makeSampleTask(bareProject, usable, given.context ?? {}, false);
  const { output: found } = await withSession(bareProject, options, ({ pool }) =>
    pool.run<CodeFindings>('draft', task).catch(rethrowWithFlagCure),
  );
  if (equal(found.sample.reading, {})) {
    const hint = 'Give a sample in which it finds something, or make it return all that it understood.';
    throw new FourcellError('usage', 'the code reads the old sample as {}, which leaves nothing to expect', hint);
  }
  const ignore = [...listOf(given.consumer?.ignore), ...found.varyingParts];
  const code = { ...given, consumer: { ...given.consumer, ignore: ignore.length > 0 ? ignore : undefined } };

  const drafter = new Drafter(code, embedded, found, bareProject);
  const declared: ReadChange[] = [];
  for (const change of found.changes) if (await drafter.canDeclare(change, declared, options)) declared.push(change);
  const changes = found.changes.map((change) => ({ ...change, isDeclared: declared.includes(change) }));
  return { ...found, code, embedded, changes, scenarios: drafter.listScenarios(declared) ?? [] };
}
