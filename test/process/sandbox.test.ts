import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folder, lacks, ROOT } from '../support/folder.js';
import { fare, migration, moduleOf } from '../support/projects.js';
import { single } from '../support/run.js';
import { AS_IF_NO_SANDBOX, lacksSandbox, startProduction } from '../support/sandbox.js';

/** Statements with a real effect, in each language. Every one hides its failure, as careless code does. */
const EFFECTS = {
  js: {
    write: () => `try { fs.appendFileSync('data/kept.txt', '!'); } catch {}`,
    delete: () => `try { fs.rmSync('data/kept.txt'); } catch {}`,
    connect: (port) => `net.connect(${port}, '127.0.0.1').on('error', () => {});`,
  },
  python: {
    write: () => `with suppress(OSError): open('data/kept.txt', 'a').write('!')`,
    delete: () => `with suppress(OSError): os.remove('data/kept.txt')`,
    connect: (port) => `with suppress(OSError): socket.create_connection(('127.0.0.1', ${port}))`,
  },
  shell: {
    write: () => `echo ! >> data/kept.txt`,
    delete: () => `rm -f data/kept.txt`,
    connect: (port) => `(: > /dev/tcp/127.0.0.1/${port})`,
  },
};

const IMPORTS = `import fs from 'node:fs'; import http from 'node:http'; import net from 'node:net';`;
const readerWith = (effect) => `${IMPORTS} export default ({ n }) => { ${effect}; return n.valueOf(); };`;
const oneBuild = (build, files = {}) => single({ app: { expect: 6, v1: build } }, files);
const oneModule = (effect, keys = {}) => oneBuild({ module: 'app.mjs', ...keys }, { 'app.mjs': readerWith(effect) });

/** For each kind of code: its language, what an error calls it, and a project in which it has an effect. */
const KINDS = {
  'a module': ['js', 'app@v1', oneModule],
  'a build from a ref': ['js', 'app@v1', (effect) => oneModule(effect, { ref: 'old' })],
  'a server': [
    'js',
    'app@v1',
    (effect) =>
      oneBuild(
        { module: 'app.mjs', via: { request: 'POST /' } },
        { 'app.mjs': `${IMPORTS} export default http.createServer((_, reply) => { ${effect}; reply.end(); });` },
      ),
  ],
  'an adapter': [
    'js',
    'adapter up',
    (effect) =>
      fare(({ files }) => {
        files['up.mjs'] =
          `${IMPORTS} export default async (p) => { ${effect}; await new Promise(setImmediate); return p; };`;
      }),
  ],
  'a codec': [
    'js',
    'codecs.mjs',
    (effect) =>
      migration(
        {
          fields: { n: { v1: 'n', v2: { path: 'm', codec: 'codecs.mjs#same' } } },
          payloads: { v1: { n: 6 }, v2: { m: 6 } },
          expect: 6,
          v1: '({ n }) => n',
          v2: '({ m }) => m',
        },
        ({ files }) => {
          files['codecs.mjs'] =
            `${IMPORTS} export const same = { decode(n) { ${effect}; return n; }, encode: (n) => n };`;
        },
      ),
  ],
  'a Python function': [
    'python',
    'app@v1',
    (effect) =>
      oneBuild(
        { module: 'app.py#read' },
        {
          'app.py': `import os, socket\nfrom contextlib import suppress\ndef read(p):\n  ${effect}\n  return p['n']\n`,
        },
      ),
  ],
  'a command': ['shell', 'app@v1', (effect) => oneBuild({ command: ['bash', '-c', `${effect}; echo 6`] })],
};

const withData = (files) => folder({ ...files, 'data/kept.txt': 'kept' });
const listSandboxRisks = ({ risks }) => risks.filter(({ code }) => code === 'no-sandbox').map(({ message }) => message);

async function expectEffectsStopped(kind, options) {
  const [language, name, makeProject] = KINDS[kind];
  const production = await startProduction();
  const expectStopped = async ([action, writeEffect]) => {
    const place = withData(makeProject(writeEffect(production.port)));
    if (kind.includes('ref')) place.commit('old');
    const failure = await place.failure(3, ['run'], options);
    const [code, target] = action === 'connect' ? ['denied-connection', production.port] : ['denied', 'data/kept.txt'];
    expect(failure).toMatchObject({ code, error: expect.stringMatching(`${name} tried to .*${action}.*${target}`) });
    expect(place.read('data/kept.txt')).toBe('kept');
  };
  await Promise.all(Object.entries(EFFECTS[language]).map(expectStopped));
  expect(production.connections).toBe(0);
}

/** `logger` may write to `logs`, and does. `app` has the effect given, and no setting. */
function besideLogger(effect, sandbox = { write: ['logs'] }) {
  const consumers = {
    logger: { expect: 6, v1: { module: 'logger.mjs', sandbox } },
    app: { expect: 6, v1: { module: 'app.mjs' } },
  };
  const logger = readerWith(`fs.appendFileSync('logs/app.log', '.')`);
  return withData(single(consumers, { 'logger.mjs': logger, 'app.mjs': readerWith(effect), 'logs/app.log': '' }));
}

/** What holds for JavaScript modules, whether the system's sandbox holds them or only Node. */
function testModules(options) {
  const javaScriptKinds = Object.keys(KINDS).filter((kind) => KINDS[kind][0] === 'js');
  for (const kind of javaScriptKinds) {
    const tags = kind === 'a module' ? [] : ['slow'];
    it(`stops and names a write, a delete and a connection of ${kind}`, { tags }, () =>
      expectEffectsStopped(kind, options),
    );
  }

  it('lets code use temporary files and its own servers', async () => {
    const app = `${IMPORTS} import os from 'node:os'; import { once } from 'node:events';
      const server = http.createServer((request, reply) => request.pipe(reply)).listen(0, '127.0.0.1');
      await once(server, 'listening');
      export default async ({ n }) => {
        const file = fs.mkdtempSync(os.tmpdir() + '/app-') + '/n';
        fs.writeFileSync(file, n.toString());
        const body = fs.readFileSync(file);
        return (await fetch('http://127.0.0.1:' + server.address().port, { method: 'POST', body })).json();
      };`;
    await folder(oneBuild({ module: 'app.mjs' }, { 'app.mjs': app })).answer(0, ['run'], options);
  });

  it('opens the paths of sandbox.write, and only to the build that names them', { tags: 'slow' }, async () => {
    const place = besideLogger('');
    await place.answer(0, ['run'], options);
    expect(place.read('logs/app.log')).not.toBe('');

    const intruder = await besideLogger(`fs.appendFileSync('logs/app.log', '!')`).failure(3, ['run'], options);
    expect(intruder.error).toMatch(/^app@v1 tried to write to or delete logs.app\.log/);

    const beyond = oneModule(`fs.writeFileSync('logs.old', '')`, { sandbox: { write: ['logs'] } });
    const { error } = await folder({ ...beyond, 'logs/app.log': '' }).failure(3, ['run'], options);
    expect(error).toContain('logs.old');
  });

  it('lets sandbox.write name a file or a folder that is not there yet', { tags: 'slow' }, async () => {
    const effect = `fs.mkdirSync('logs', { recursive: true }); fs.writeFileSync('logs/a', ''); fs.writeFileSync('b', '')`;
    const place = folder(oneModule(effect, { sandbox: { write: ['logs', 'b'] } }));
    await place.answer(0, ['run'], options);
    expect([place.has('logs/a'), place.has('b')]).toEqual([true, true]);
  });

  it('frees only the build that says sandbox: false, and lists it', { tags: 'slow' }, async () => {
    const answer = await besideLogger('', false).answer(0, ['run'], options);
    expect(listSandboxRisks(answer)).toContainEqual(expect.stringMatching(/^logger@v1 ran outside the sandbox/));
    const { error } = await besideLogger(EFFECTS.js.write(), false).failure(3, ['run'], options);
    expect(error).toMatch(/^app@v1 tried to write/);
  });

  it('frees every build with --no-sandbox or the variable, and says so', async () => {
    const ways = [
      [['--no-sandbox'], options],
      [[], { env: { ...options?.env, FOURCELL_SANDBOX: 'off' } }],
    ];
    for (const [flags, how] of ways) {
      const place = withData(oneModule(EFFECTS.js.write()));
      const answer = await place.answer(0, ['run', ...flags], how);
      expect(listSandboxRisks(answer)).toEqual([expect.stringMatching(/^app@v1 ran outside the sandbox/)]);
      expect(place.read('data/kept.txt')).toMatch(/^kept!+$/);
    }
  });

  it('starts nothing outside the sandbox in a dry run', async () => {
    const cases = [
      [3, {}, []],
      [2, {}, ['--no-sandbox']],
      [2, { sandbox: false }, []],
    ];
    for (const [code, keys, flags] of cases) {
      const place = withData(oneModule(EFFECTS.js.write(), keys));
      expect((await place.failure(code, ['run', '--dry-run', ...flags], options)).error).toContain('app@v1');
      expect(place.read('data/kept.txt')).toBe('kept');
    }
  });
}

describe.skipIf(lacksSandbox)("the system's sandbox", () => {
  testModules(undefined);

  it.skipIf(lacks('python3'))('stops and names the effects of Python', { tags: 'slow' }, () =>
    expectEffectsStopped('a Python function'),
  );

  it('stops and names the effects of a command', () => expectEffectsStopped('a command'));

  it('is no risk', async () => {
    expect(listSandboxRisks(await besideLogger('').answer(0, ['run']))).toEqual([]);
  });
});

describe('a machine with no sandbox', () => {
  const options = { env: AS_IF_NO_SANDBOX };
  testModules(options);

  it("passes npm start and the README's first runnable command, with an open risk", { tags: 'slow' }, async () => {
    const place = folder();
    for (const part of ['matrix.yaml', 'fourcell.lock', 'schemas', 'consumers', 'adapters', 'fixtures', 'traces'])
      cpSync(join(ROOT, part), place.path(part), { recursive: true });
    const { start } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).scripts;
    const readme = readFileSync(join(ROOT, 'README.md'), 'utf8');
    const [, first, code = 0] = /^```sh\nnpx fourcell (.+?)(?: +# exit (\d))?$/m.exec(readme);
    const steps = start.split(' && ').filter((line) => line.startsWith('node dist/cli.js'));
    const commands = [...steps.map((line) => [line.replace('node dist/cli.js ', ''), 0]), [first, code]];
    for (const [line, exit] of commands) {
      const answer = await place.answer(Number(exit), line.split(' '), options);
      expect(listSandboxRisks(answer), line).toEqual([expect.stringContaining('this machine has no sandbox')]);
    }
  });

  it('runs no other kind of build, and lets no module start a program', async () => {
    const command = withData(KINDS['a command'][2](EFFECTS.shell.write()));
    expect(await command.failure(3, ['run'], options)).toMatchObject({ hint: expect.stringContaining('--no-sandbox') });

    const app = `import { execSync } from 'node:child_process';
      ${moduleOf(`() => { try { execSync('${EFFECTS.shell.write()}'); } catch {} return 6; }`)}`;
    const starter = withData(oneBuild({ module: 'app.mjs' }, { 'app.mjs': app }));
    expect((await starter.failure(3, ['run'], options)).error).toMatch(/^app@v1 tried to start echo/);
    expect([command.read('data/kept.txt'), starter.read('data/kept.txt')]).toEqual(['kept', 'kept']);
  });
});
