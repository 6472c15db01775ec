// `init SAMPLE -- COMMAND`: drafts a project that fails once the command's output no longer has the sample's shape.

import { displayPath } from '../files/read.js';
import { pickSpread } from '../impact/lone-code.js';
import { OLD } from '../infer/both.js';
import { readSamples } from '../infer/read-samples.js';
import { toInlineYaml } from '../infer/yaml-text.js';
import { SCHEMA_FILES } from './matrix-text.js';
import { type ProjectText, renderJson } from './project-files.js';
import { relocateCommand } from './project-paths.js';
import { toCheckedSample } from './sample.js';
import { renderSchema } from './schema-text.js';

const SAMPLE_COPY = 'fixtures/sample.json';
/** The producer when no command is given. */
const PRINT_SAMPLE = ['node', '-p', `fs.readFileSync('${SAMPLE_COPY}', 'utf8')`];

export async function makePinnedProject(
  file: string,
  command: string[] | undefined,
  dir: string,
): Promise<ProjectText> {
  const samples = pickSpread(await readSamples(file));
  for (const sample of samples) toCheckedSample(sample, displayPath(file));
  const commandNote = '# REVIEW: this command only prints the sample. Put the one that prints your payload there.';
  return {
    mode: 'pin',
    name: 'contract',
    lines: [
      '# REVIEW: the schema allows only the keys and types of the samples, and requires the keys that they all have.',
      'versions:',
      `  v1: { schema: ${SCHEMA_FILES[OLD]} }`,
      '',
      ...(command ? [] : [commandNote]),
      'producers:',
      `  producer: ${toInlineYaml({ command: command ? relocateCommand(dir, command) : PRINT_SAMPLE, emits: 'v1' })}`,
      '',
    ],
    files: {
      [SCHEMA_FILES[OLD]]: renderSchema(samples, [], { fields: [], side: OLD, isClosed: true }),
      ...(!command && { [SAMPLE_COPY]: renderJson(samples[0]) }),
    },
    fields: [],
    questions: [],
  };
}
