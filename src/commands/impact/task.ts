// The part of `impact` that runs in the child process. It examines every build, also for reads of keys that its own
// version has dropped, and returns plain data.

import { equal } from '../../base/json/compare.js';
import { contains, formatPath, overlaps } from '../../base/json/path.js';
import type { Json } from '../../base/json/value.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { formatCodeList, formatNumber } from '../../base/problems/words.js';
import { UNKNOWN_KEY } from '../../engine/checks/mutations.js';
import { mustMakeCall } from '../../engine/checks/survey.js';
import type { CellTally } from '../../engine/evidence/conclude.js';
import { makeGeneralFinding, type NewFinding, type Risk } from '../../engine/evidence/finding.js';
import {
  type Dependence,
  isKeptApart,
  listBareCells,
  listRoutedCells,
  type RoutedCell,
} from '../../engine/judge/cells.js';
import type { PathChange } from '../../infer/changes.js';
import { guessMoves } from '../../infer/names.js';
import { applyEdits, isContainer, MAX_PATHS, type Profile } from '../../infer/profile.js';
import { EMBEDDED_FORMS, readEmbeddedObjects } from '../../project/fields/embedded.js';
import { getPlace, indexOfVersion, listPlacePaths, listVersionPaths } from '../../project/fields/field.js';
import { type Build, listBuilds } from '../../project/project.js';
import { quotePath } from '../../runners/result.js';
import type { Runners } from '../../runners/runners.js';
import type { PathRead, UndecidedPath } from './answer.js';
import { CellRecorder, type ChangeInCell, describeResult } from './cell-changes.js';
import { type CellExamination, type ExamineOptions, examineCell, searchReads, startProbing } from './examine.js';
import { narrowDown } from './halving.js';
import type { Observation } from './prober.js';
import { type Misreading, type ProbedBuild, type SamplesByVersion, Upgrade } from './trial.js';

/**
 * Finds the keys that a build still reads, though its own version has dropped them. `probed` compares that version with
 * an earlier one, so the dropped keys appear as `added` changes. They are returned as `removed` ones.
 */
async function findStaleReads({ runners, upgrade, prober, search }: ProbedBuild): Promise<Map<PathChange, Misreading>> {
  const declared = listVersionPaths(runners.project, upgrade.to);
  const dropped = upgrade.changes.filter(
    ({ kind, node }) => kind === 'added' && !declared.some((path) => overlaps(path, node.path)),
  );
  const ownKeys = upgrade.changes.filter(({ kind }) => kind === 'removed').flatMap(({ node }) => node.listSubtree());
  const movedTo = guessMoves(
    new Map(dropped.map(({ node, example }) => [node, example])),
    new Map(ownKeys.map((node) => [node, node.old.values[0]])),
  );
  // A build that reads the key's new place too only falls back on the old one.
  let suspects = dropped.filter(({ node }) => {
    const newPlace = movedTo.get(node);
    return !newPlace || search.findReadsInside(newPlace).length === 0;
  });

  const stale = new Map<PathChange, Misreading>();
  for (const [i, { observation }] of search.situations.entries()) {
    if (suspects.length === 0 || (i > 0 && prober.mustStop())) break;
    const readWith = (keys: readonly Pick<PathChange, 'node' | 'example'>[]): Promise<Observation> => {
      const edits = new Map(keys.map(({ node, example }) => [node, () => example]));
      return prober.readLike(observation, applyEdits(observation.payload, edits));
    };
    await narrowDown(suspects, async (changes) => {
      const withKeys = await readWith(changes);
      if (withKeys.result.kind !== 'reading' || (await prober.areSame(observation, withKeys))) return false;
      if (changes.length > 1) return true;
      const change = changes[0] as PathChange;
      // Code that reacts to any key at all, as by counting them, does not read this one.
      const anyKey = { node: (change.node.parent as Profile).child(UNKNOWN_KEY), example: change.example };
      if (await prober.areSame(observation, await readWith([anyKey]))) {
        suspects = suspects.filter((other) => other !== change);
        const removal: PathChange = { ...change, kind: 'removed', movedTo: movedTo.get(change.node) };
        stale.set(removal, { before: withKeys, after: observation });
      }
      return false;
    });
  }
  return stale;
}

export interface ImpactTask {
  samples: SamplesByVersion;
  /** False if the halves of the pairs look like different records. */
  pairsAreSure: boolean;
  /** The samples are known to be different records, so values that differ are no reason to doubt. */
  judgesShapeOnly: boolean;
  /** For the gate: only the cells on this version are examined. */
  gateVersion?: string | undefined;
  dependence: Dependence;
}

export interface ImpactOutput {
  pairs: number;
  reads: PathRead[];
  undecided: UndecidedPath[];
  changes: ChangeInCell[];
  cells: CellTally[];
  /** The tallies of `listBareCells`. */
  bare: CellTally[];
  findings: NewFinding[];
  risks: Risk[];
}

export function makeEmptyOutput(): ImpactOutput {
  return { pairs: 0, reads: [], undecided: [], changes: [], cells: [], bare: [], findings: [], risks: [] };
}

function makeCellFinding(
  { build, version, line }: RoutedCell,
  code: string,
  message: string,
  hint: string,
): NewFinding {
  return { code, message, hint, cells: [{ build: build.id, version }], count: 0, line };
}

/** The finding for a search that gave up on a build after too many hangs or crashes. Undefined if it did not. */
export function findEarlyStop(runners: Runners): NewFinding | undefined {
  const abandoned = runners.describeAbandoned();
  if (!abandoned) return undefined;
  return makeGeneralFinding('stopped', `The search ended early. ${abandoned}`, 'Mend the hang or the crash first.');
}

/** Every word in the builds' source. */
export async function listSourceWords(runners: Runners): Promise<Set<string>> {
  const all = await Promise.all(listBuilds(runners.project).map(({ id }) => runners.literals(id)));
  return new Set(all.flatMap(({ words }) => [...words]));
}

/** Says why the calls of a build showed nothing. Undefined if they showed something. */
function explainWhyUntested({ id, reads, code }: Build, searches: readonly ProbedBuild[]): Problem | undefined {
  if (searches.every(({ samples }) => samples.length === 0)) {
    const refusal = searches[0]?.firstRefusal?.result;
    const quote = refusal && 'message' in refusal ? `: "${refusal.message}"` : '';
    return {
      code: 'refuses-samples',
      message: `${id} read none of the ${reads} samples, so nothing was tested${quote}`,
      hint: 'Give it a sample that it accepts, and the context that it needs.',
    };
  }
  if (searches.every(({ search }) => search.reads.size === 0)) {
    return {
      code: 'reads-nothing',
      message: `${id} gives the same result whatever the payload holds, so nothing was tested`,
      hint: 'Make it return or print what it understood. If it acts instead, record its effects.',
    };
  }
  if (!mustMakeCall(code) || searches.some(({ runners }) => runners.build(id).madeCall)) return undefined;
  return {
    code: 'untested',
    message: `${id} never made a call, so its calls were not tested`,
    hint: 'Make it send its calls before it answers, and to {url} unless it is a JavaScript module. If it makes none, do not record them.',
  };
}

/** Adds what a build reads, and says so if nothing could be tested or if something was left out. */
export function recordReads(output: ImpactOutput, home: RoutedCell, searches: readonly ProbedBuild[]): void {
  const { project, build } = home;
  const nodes = searches.flatMap(({ search }) => [...search.reads.keys()]);
  const outer = new Set(nodes.flatMap(({ path }) => path.map((_, length) => formatPath(path.slice(0, length)))));
  for (const [text, path] of new Map(nodes.map(({ path }) => [formatPath(path), path]))) {
    const field = project.fields.find((one) =>
      listPlacePaths(getPlace(one, build.reads)).some((declared) => contains(declared, path)),
    );
    if (!outer.has(text)) output.reads.push({ build: build.id, path: text, field: field?.name ?? null });
  }

  const problem = explainWhyUntested(build, searches);
  if (problem) output.findings.push(makeCellFinding(home, problem.code, problem.message, problem.hint));
  if (searches.some(({ prober }) => prober.wasCutShort)) {
    const message = `The search of ${build.id} was cut short. It may have missed a path that is read only for some values, and may list one that is not read`;
    output.risks.push({ code: 'search-cut-short', message });
  }
  const varying = new Map(searches.flatMap(({ prober }) => [...prober.varyingParts]));
  for (const [path, variation] of varying) {
    const treatment =
      variation === 'clock'
        ? 'follows the clock, and was compared to within the time that passed'
        : 'is a random id, and was not compared';
    output.risks.push({ code: 'varying-part', message: `\`${path}\` in the reading of ${build.id} ${treatment}` });
  }
}

/** The paths that the build reads, and that could not be compared because the samples hold different values. */
function listUncomparedPaths({ trial }: CellExamination): Profile[] {
  const { search, upgrade } = trial.probed;
  return [...search.reads.keys()].filter((node) => {
    const change = upgrade.findChangeAround(node);
    const isLeaf = !node.old.values.some(isContainer) || search.findReadsInside(node).length === 1;
    return isLeaf && !(change && trial.misreadings.has(change)) && !equal(node.old.values, node.next.values);
  });
}

function holdsJson(value: Json): boolean {
  return EMBEDDED_FORMS.some((form) => readEmbeddedObjects(form, value).length > 0);
}

/** Adds the findings and risks for what the samples could not decide, as when they are different records. */
function recordDoubts(output: ImpactOutput, examined: CellExamination, task: ImpactTask): void {
  const { trial, differingPairs, refusalOfAll } = examined;
  const { cell } = trial;
  const { upgrade, search } = trial.probed;
  const build = cell.build.id;
  if (refusalOfAll) {
    const message = `${build} reads none of the ${cell.version} samples soundly, and no change of shape explains it: ${describeResult(refusalOfAll.result)}`;
    const hint = 'Give the same record in both versions, so that the cause can be found.';
    output.findings.push(makeCellFinding(cell, 'refuses-new-samples', message, hint));
  }
  for (const { node, kind, isDoubtful, isOmittedNull } of upgrade.changes) {
    const readsPath = `${build} reads ${quotePath(node.path)}`;
    if ((isDoubtful || isOmittedNull) && search.findReadsInside(node).length > 0) {
      const message = `${readsPath}, which no ${cell.version} sample has; there are too few to tell whether it is gone`;
      output.risks.push({ code: 'perhaps-removed', message });
    } else if (kind === 'differs' && search.reads.has(node) && node.old.values.some(holdsJson)) {
      const message = `${readsPath}, a string of JSON that differs in ${cell.version}. Nothing inside it was varied, since it is not declared as embedded`;
      output.risks.push({ code: 'unopened-json', message });
    }
  }
  const isCompared = upgrade.hasSurePairs || (upgrade.pairs.length > 0 && differingPairs === 0);
  if (isCompared) return;
  const paths = listUncomparedPaths(examined).map(({ path }) => formatPath(path));
  output.undecided.push(...paths.map((path) => ({ build, path })));
  const isInDoubt = !task.judgesShapeOnly && (differingPairs > 0 || paths.length > 0);
  if (!isInDoubt || refusalOfAll || trial.misreadings.size > 0) return;
  const where = paths.length > 0 ? ` at ${formatCodeList(paths)}` : '';
  const message = `The samples look like different records. ${build} reads values that differ${where}, and nothing tells whether they still mean the same`;
  const hint = 'Give the same record in both versions. Or pass --unrelated, to have only the shape judged.';
  output.findings.push(makeCellFinding(cell, 'undecided', message, hint));
}

/** Examines every cell of one build, and adds the results to `output`. `home` is the cell of its own version. */
async function examineBuild(
  runners: Runners,
  home: RoutedCell,
  task: ImpactTask,
  words: ReadonlySet<string>,
  output: ImpactOutput,
): Promise<void> {
  const { project, build } = home;
  const { gateVersion, dependence } = task;
  const options: ExamineOptions = { isForGate: gateVersion !== undefined };
  const searches = new Map<string, ProbedBuild>();
  const probeAgainst = async (version: string): Promise<ProbedBuild> => {
    if (!searches.has(version)) {
      const upgrade = new Upgrade(project, build.reads, version, task.samples, words, task.pairsAreSure);
      searches.set(version, await startProbing(runners, build, upgrade, options));
    }
    return searches.get(version) as ProbedBuild;
  };

  const claimed = listRoutedCells(project, dependence).filter(
    (cell) => cell.build === build && (gateVersion ?? cell.version) === cell.version,
  );
  const bare = listBareCells(project, dependence).filter(
    (cell) => cell.build === build && cell.version === gateVersion,
  );
  for (const routed of [...claimed, ...bare]) {
    const cell = routed.claim === 'adapter' ? routed : { ...routed, route: [] };
    const recorder = new CellRecorder(cell);
    if (cell.version === build.reads) {
      for (const { name } of project.versions.slice(0, indexOfVersion(project, build.reads)).reverse()) {
        const probed = await probeAgainst(name);
        await searchReads(probed);
        probed.prober.allowUpTo(0);
        for (const [change, misreading] of await findStaleReads(probed))
          recorder.addStaleRead(probed.upgrade, change, misreading);
      }
    } else if (isKeptApart(cell)) {
      const probed = await probeAgainst(cell.version);
      await searchReads(probed);
      recorder.addChanges(probed, undefined);
      const message = `${build.id} was not judged on ${cell.version}, since it claims ${cell.claim}`;
      if (!options.isForGate) output.risks.push({ code: 'not-judged', message });
    } else {
      const examined = await examineCell(await probeAgainst(cell.version), cell, options);
      recorder.addChanges(examined.trial.probed, examined);
      if (!cell.isBare) recordDoubts(output, examined, task);
    }
    if (!cell.isBare) output.changes.push(...recorder.changes);
    output[cell.isBare ? 'bare' : 'cells'].push(recorder.toTally());
  }

  if (searches.size === 0) await searchReads(await probeAgainst(build.reads));
  recordReads(output, home, [...searches.values()]);
  for (const { upgrade } of searches.values()) {
    if (upgrade.from !== upgrade.to) output.pairs = Math.max(output.pairs, upgrade.pairs.length);
    const message = `The schemas of ${upgrade.from} and ${upgrade.to} describe over ${formatNumber(MAX_PATHS)} paths, and the deepest were not examined`;
    if (upgrade.root.tree.size > MAX_PATHS && upgrade.root.old.schemas.length > 0)
      output.risks.push({ code: 'search-cut-short', message });
  }
  const stopped = findEarlyStop(runners);
  if (stopped) output.findings.push(stopped);
}

export async function findImpacts(runners: Runners, task: ImpactTask): Promise<ImpactOutput> {
  const output = makeEmptyOutput();
  const words = await listSourceWords(runners);
  for (const home of listRoutedCells(runners.project, task.dependence)) {
    if (home.build.reads !== home.version) continue;
    const message = `${home.build.id} was not judged, since it is a model. "fourcell run" judges its recorded answers`;
    if (!home.consumer.model) await examineBuild(runners, home, task, words, output);
    else if (task.gateVersion === undefined) output.risks.push({ code: 'not-judged', message });
  }
  return output;
}
