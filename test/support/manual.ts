// Reads a page of the docs as steps to carry out. An HTML comment before a fenced block says what the block is:
//   in: FOLDER     from here on, work in a copy of that folder, or in an `empty` one. The default is the root example.
//   file: NAME     the block is that file.
//   edit: NAME     the block is a diff to apply to it, with a line of … between hunks.
//   prints         the last command's output holds each line of the block.
//   run by: TEST   another test runs the block.
// In any other `sh` block, each line that calls fourcell or git must exit with 0, or with the code in its `# exit N`.

const BLOCK = /((?:<!--[^\n]*-->\s*)*)^```(\w*)[^\n]*\n(.*?)^```$/gms;

export function stepsIn(page) {
  return [...page.matchAll(BLOCK)].flatMap(([, comments, language, body]) => {
    const notes = Object.fromEntries(
      [...comments.matchAll(/<!-- ([\w ]+?)(?:: (.*?))? -->/g)].map(([, k, v]) => [k, v ?? true]),
    );
    const move = notes.in ? [{ kind: 'in', folder: notes.in }] : [];
    if (notes['run by']) return [{ kind: 'elsewhere', test: notes['run by'] }];
    if (notes.file) return [...move, { kind: 'file', name: notes.file, body }];
    if (notes.edit) return [...move, { kind: 'edit', name: notes.edit, hunks: body.split(/^…\n/m) }];
    const lines = body.split('\n').filter((line) => line.trim() !== '');
    if (notes.prints) return [{ kind: 'prints', lines: lines.map((line) => line.trim()) }];
    const commands = language === 'sh' ? lines.filter((line) => /^git |(^|\| )(npx )?fourcell /.test(line)) : [];
    return [
      ...move,
      ...commands.map((line) => ({ kind: 'run', line, code: Number(/# exit (\d)/.exec(line)?.[1] ?? 0) })),
    ];
  });
}

/** The text of a hunk before and after it is applied. */
export function sidesOf(hunk) {
  const side = (other) => hunk.replace(new RegExp(`^[${other}].*\n`, 'gm'), '').replace(/^./gm, '');
  return [side('+'), side('-')];
}
