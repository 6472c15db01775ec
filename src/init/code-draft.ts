// Chooses the fields and scenarios of a project around the user's code. Its first `run` must fail if `impact` says that
// the upgrade breaks the code, and pass otherwise.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type SessionOptions, withSession } from '../checks/session.js';
import { createConverter } from '../fields/convert.js';
import { closeEmbeddedJson, embeddedIssues, openEmbedded } from '../fields/embedded.js';
import type { Embedded } from '../fields/field.js';
import {
  type CommandLineCode,
  makeOneBuildProject,
  makeSampleTask,
  nameCode,
  pickSpread,
  rethrowWithFlagHint,
} from '../impact/lone-code.js';
import { DRAFT_VERSIONS, mapSides, NEW, OLD, type OldAndNew } from '../infer/both.js';
import { findDeclarableEmbedded } from '../infer/embedded-in.js';
import type { SampleRecord } from '../infer/pairing.js';
import { equal } from '../json/equal.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import type { Project } from '../project/project.js';
import { toList } from '../project/raw.js';
import { runProject } from '../run/run.js';
import type { CodeFindings, ReadChange, ScenarioSource } from './draft-task.js';

export interface DraftedScenario {
  name: string;
  /** As users see them, with embedded JSON in its strings. */
  payloads: OldAndNew<Json>;
  /** Undefined if no right reading is known. The scenario then asks the code to refuse. */
  reading: Json | undefined;
}

export interface CodeDraft extends CodeFindings {
  /** The code, with the parts of its reading that vary added to `ignore`. */
  code: CommandLineCode;
  embedded: OldAndNew<Embedded[]>;
  /** The changes that become fields. */
  declared: ReadChange[];
  scenarios: DraftedScenario[];
}

class Drafter {
  constructor(
    private readonly code: CommandLineCode,
    private readonly embedded: OldAndNew<Embedded[]>,
    private readonly found: CodeFindings,
    private readonly bareProject: Project,
  ) {}

  private makeScenario(name: string, { old, reading }: ScenarioSource, next: Json): DraftedScenario {
    const { bareProject } = this;
    return {
      name,
      reading,
      payloads: [
        closeEmbeddedJson(bareProject, DRAFT_VERSIONS[OLD], old),
        closeEmbeddedJson(bareProject, DRAFT_VERSIONS[NEW], next),
      ],
    };
  }

  /** The scenario `sample`, and one more for each breaking change that it does not show. */
  listScenarios(declared: readonly ReadChange[]): DraftedScenario[] | undefined {
    const { sample, changes } = this.found;
    const project = this.tryToLoad(declared);
    if (!project) return undefined;
    const convert = createConverter(project, ...DRAFT_VERSIONS);
    const scenarios = [this.makeScenario('sample', sample, sample.next ?? convert(sample.partlyNew).payload)];
    for (const change of changes) {
      const { failure } = change;
      if (!failure) continue;
      const name = `${change.name}-${change.kind}`;
      const next = failure.next as Json;
      if (!declared.includes(change)) {
        // A finding names the first scenario that shows it. With no field, only that name points to the path.
        const source = failure.isNewSituation ? { ...failure, old: next, reading: undefined } : failure;
        scenarios.unshift(this.makeScenario(name, source, next));
      } else if (!equal(failure.old, sample.old)) {
        scenarios.push(this.makeScenario(name, failure, convert(failure.partlyNew).payload));
      }
    }
    return scenarios;
  }

  /** The project with the fields of some changes. Undefined if it would not be a valid matrix file. */
  private tryToLoad(declared: readonly ReadChange[], scenarios?: readonly DraftedScenario[]): Project | undefined {
    const consumer = nameCode(this.code.build);
    const fields = declared.flatMap((change) => change.fields.map(({ name, declaration }) => [name, declaration]));
    // In a matrix file, a payload that is a string names a file. So a sample that is one string needs a file.
    let scratch: string | undefined;
    const toRawPayload = (payload: Json, name: string): Json => {
      if (typeof payload !== 'string') return payload;
      scratch ??= mkdtempSync(join(tmpdir(), 'fourcell-'));
      writeFileSync(join(scratch, name), JSON.stringify(payload));
      return join(scratch, name);
    };
    try {
      const rawScenarios = scenarios?.map(({ name, payloads, reading }) => {
        const [v1, v2] = mapSides((side) => toRawPayload(payloads[side], `${name}.${side}.json`));
        const expectation = reading === undefined ? { refuses: consumer } : { expect: { [consumer]: reading } };
        return [name, { payloads: { v1, v2 }, context: this.code.context, ...expectation }];
      });
      return makeOneBuildProject(this.code, DRAFT_VERSIONS, this.embedded, {
        fields: Object.fromEntries(fields),
        scenarios: rawScenarios && Object.fromEntries(rawScenarios),
      });
    } catch (thrown) {
      if (thrown instanceof FourcellError && thrown.code === 'invalid-matrix') return undefined;
      throw thrown;
    } finally {
      if (scratch) rmSync(scratch, { recursive: true });
    }
  }

  /** Whether a change can be declared beside some others. */
  async canDeclare(change: ReadChange, others: readonly ReadChange[], options: SessionOptions): Promise<boolean> {
    if (change.fields.length === 0 || change.failure?.isNewSituation) return false;
    const scenarios = this.listScenarios([...others, change]);
    if (!scenarios || !this.tryToLoad([...others, change], scenarios)) return false;
    if (change.failure) return true;

    // The code copes with this change, so its field must not make `run` fail.
    const { sample } = this.found;
    const withField = this.tryToLoad([change]);
    if (!withField) return false;
    const next = createConverter(withField, ...DRAFT_VERSIONS)(sample.old).payload;
    const project = this.tryToLoad([change], [this.makeScenario('sample', sample, next)]);
    return project !== undefined && (await runProject(project, options)).ok;
  }
}

export async function draftAroundCode(
  records: OldAndNew<SampleRecord[]>,
  given: CommandLineCode,
  options: SessionOptions,
): Promise<CodeDraft> {
  const embedded = findDeclarableEmbedded(mapSides((side) => pickSpread(records[side])));
  const bareProject = makeOneBuildProject(given, DRAFT_VERSIONS, embedded);
  // A scenario must hold JSON wherever its version says so, which a tool's plain error message does not.
  const usable = mapSides((side) => {
    const isValid = ({ payload }: SampleRecord): boolean =>
      embeddedIssues(bareProject, DRAFT_VERSIONS[side], openEmbedded(bareProject, DRAFT_VERSIONS[side], payload))
        .length === 0;
    return records[side].some(isValid) ? records[side].filter(isValid) : records[side];
  });
  const task = makeSampleTask(bareProject, usable, given.context ?? {}, false);
  const { output: found } = await withSession(bareProject, options, ({ pool }) =>
    pool.run<CodeFindings>('draft', task).catch(rethrowWithFlagHint),
  );
  if (equal(found.sample.reading, {})) {
    const hint = 'Give a sample in which it finds something, or make it return all that it understood.';
    throw new FourcellError('usage', 'the code reads the old sample as {}, which leaves nothing to expect', hint);
  }
  const ignore = [...toList(given.consumer?.ignore), ...found.varyingParts];
  const code = { ...given, consumer: { ...given.consumer, ignore: ignore.length > 0 ? ignore : undefined } };

  const drafter = new Drafter(code, embedded, found, bareProject);
  const declared: ReadChange[] = [];
  for (const change of found.changes) if (await drafter.canDeclare(change, declared, options)) declared.push(change);
  return { ...found, code, embedded, declared, scenarios: drafter.listScenarios(declared) ?? [] };
}
