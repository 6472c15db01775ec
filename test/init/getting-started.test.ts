// @module-tag slow

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, ROOT } from '../support/folder.js';

const page = readFileSync(join(ROOT, 'docs/getting-started.md'), 'utf8');
const steps = page.slice(page.indexOf('## 1.'), page.indexOf('## Testing the code that shipped'));
const BLOCK = /^(?:`(?<file>\S+)`(?<appended>, at the end)?:\n\n)?```(?<language>\w+)\n(?<text>.*?)^```/gms;

test('a reader who follows the page sees what it shows, and ends with a report', async () => {
  const project = folder();
  let printed = '';
  for (const { groups } of steps.matchAll(BLOCK)) {
    const { file, appended, language, text } = groups;
    if (file) project.write({ [file]: (appended ? project.read(file) : '') + text });
    else if (language === 'text') expect(printed).toContain(text.trimEnd());
    else {
      printed = '';
      for (const line of text.trim().split('\n')) {
        const [, args, code = 0] = /^npx fourcell (.+?)(?: # exit (\d))?$/.exec(line);
        const result = await project.exec(args.split(' '));
        expect(result.code, result.stdout + result.stderr).toBe(Number(code));
        printed += result.stdout;
      }
    }
  }
  const { ok, risks } = JSON.parse(project.read('reports/matrix.json'));
  expect([ok, risks.map(({ code }) => code).sort()]).toEqual([true, ['unreviewed', 'wrong-not-required']]);
  expect(['html', 'md'].filter((kind) => !project.has(`reports/matrix.${kind}`))).toEqual([]);
});
