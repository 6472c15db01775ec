import { nameOf } from '../files/read.js';
import { pickSpread } from '../impact/lone-code.js';
import { readSamples } from '../infer/read-samples.js';
import { flow } from '../infer/yaml-text.js';
import type { Json } from '../json/value.js';
import { SCHEMAS } from './matrix-text.js';
import { type Drafting, jsonText } from './project-files.js';
import { commandIn } from './project-paths.js';
import { sampleOf } from './sample.js';
import { schemaText } from './schema-text.js';

const COPY = 'fixtures/sample.json';

/** A project that holds a producer to the shape of its samples. With no command, a stand-in prints the first. */
export async function pinned(file: string, command: string[] | undefined, dir: string): Promise<Drafting> {
  const samples = pickSpread(await readSamples(file));
  for (const sample of samples) sampleOf(sample, nameOf(file));
  const standIn = ['node', '-p', `fs.readFileSync('${COPY}', 'utf8')`];
  return {
    mode: 'pin',
    name: 'contract',
    lines: [
      '# REVIEW: the schema allows only the keys and types of the samples, and requires the keys that they all have.',
      'versions:',
      `  v1: { schema: ${SCHEMAS[0]} }`,
      '',
      ...(command
        ? []
        : ['# REVIEW: this command only prints the sample. Put the one that prints your payload there.']),
      'producers:',
      `  producer: ${flow({ command: command ? commandIn(dir, command) : standIn, emits: 'v1' })}`,
      '',
    ],
    files: [
      [SCHEMAS[0], schemaText(samples, [], { fields: [], age: 0, closed: true })],
      ...(command ? [] : [[COPY, jsonText(samples[0] as Json)] as const]),
    ],
    fields: [],
    questions: [],
  };
}
