import { generalFinding } from '../evidence/finding.js';
import { bareCells, routedCells } from '../judge/claims.js';
import type { Dependence } from '../judge/dependence.js';
import { digits } from '../problems/words.js';
import { buildsOf } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import type { ImpactOutput } from './build-impact.js';
import { BuildImpact } from './build-impact.js';
import type { Corpus } from './shape.js';
import { MOST_SHAPES } from './shape.js';
import { Versions } from './versions.js';

export interface ImpactTask {
  corpora: Corpus[];
  /** Only the cells on this version, if it is given. */
  on: string | undefined;
  dependence: Dependence;
}

/** The texts in the builds' source. A key that is one of them is a name, however much it looks like data. */
async function namesIn(runners: Runners): Promise<Set<string>> {
  const all = await Promise.all(buildsOf(runners.project).map(({ id }) => runners.literals(id)));
  return new Set(all.flatMap(({ words }) => [...words]));
}

/** Finds what each build reads, and puts to it every change that it does. */
export async function findImpacts(runners: Runners, { corpora, on, dependence }: ImpactTask): Promise<ImpactOutput> {
  const { project } = runners;
  const output: ImpactOutput = { reads: [], changes: [], cells: [], bare: [], findings: [], risks: [] };
  const versions = new Versions(project, corpora, await namesIn(runners));
  const all = routedCells(project, dependence).filter(({ consumer }) => !consumer.model);
  for (const home of all.filter(({ build, version }) => build.reads === version)) {
    runners.limitHangs({ fromStart: 3, inARow: 5, inAll: 10 });
    const impact = new BuildImpact(runners, home.build, versions, output);
    await impact.findReads(home);
    for (const cell of all.filter(({ build, version }) => build === home.build && (on ?? version) === version)) {
      await impact.check(cell.claim === 'adapter' ? cell : { ...cell, route: [] });
      await impact.noteRefusals(cell);
    }
    for (const cell of bareCells(project, dependence))
      if (cell.build === home.build && cell.version === on) await impact.check(cell);
    const abandoned = runners.abandoned();
    if (abandoned)
      output.findings.push(
        generalFinding('stopped', `The search ended early. ${abandoned}`, 'Mend the hang or the crash first.'),
      );
  }
  for (const { version } of corpora.filter(({ version }) => versions.shape(version).tree.size > MOST_SHAPES)) {
    output.risks.push({
      code: 'search-cut-short',
      message: `The schema of ${version} describes over ${digits(MOST_SHAPES)} places, and the deepest were not examined`,
    });
  }
  return output;
}
