// The table of commands, with their flags and their help. Each command's code is loaded only when it is called.
import type { Answer } from '../report/answers.js';
import type { Call } from './call.js';

export interface CommandSpec {
  /** The name and its arguments, as commander writes them. */
  usage: string;
  summary: string;
  /** Flag to description. A flag whose value ends in `...` may be repeated. flags.ts has the rules for values. */
  flags?: Readonly<Record<string, string>>;
  examples: string[];
  /** Paragraphs of detail that `--help` prints after the examples. */
  details?: readonly string[];
  /** The files that it writes into the folder of `--out`. */
  reports?: readonly string[];
  /** Whether it runs users' code, so that the child process is worth starting at once. */
  runsBuilds?: boolean;
  /** Whether a command may follow `--`. */
  takesProgram?: boolean;
  load(): Promise<(call: Call<never>) => Promise<Answer>>;
}

/** The four files of a report on cells. */
const nameReports = (stem: string): string[] => ['json', 'md', 'html', 'junit.xml'].map((kind) => `${stem}.${kind}`);

export const COMMON_FLAGS: Readonly<Record<string, string>> = {
  '--config <file>': 'the matrix file (default: matrix.yaml)',
  '--as-of <date>': 'the clock for waivers and traffic (default: now)',
  '--json': 'answer with one JSON value',
  '--brief': 'leave passing checks out of a JSON answer',
  '--dry-run': 'write nothing and start nothing outside the sandbox; say what would be written',
  '--no-sandbox': 'let builds and adapters write files and open connections for real',
  '-y, --yes': 'allow overwriting a file of yours',
  '-q, --quiet': 'print no progress and no warnings',
  '-v, --verbose': 'show what builds and adapters print',
};

const CODE_FLAGS: Readonly<Record<string, string>> = {
  '--module <file>':
    'the code: a file or a package, with #name unless it is the default export. Or give a command after --',
  '--context <json>': "the code's second argument",
  '--via <request>': 'the code is a server, and gets each payload as this request: "POST /hooks"',
  '--header <header>...': 'with --via: a header for that request, as "Name: value"; may be repeated',
  '--timeout <ms>': 'the time limit for one payload (default: 10000)',
  '--effects': 'record its outgoing HTTP calls as a part of its result',
  '--ignore <path>...': 'leave a part of its result uncompared, such as a timestamp; may be repeated',
};

const CONSUMER_FLAG: Readonly<Record<string, string>> = {
  '--consumer <name>...': 'test only this consumer of the matrix file; may be repeated',
};

const { '--module <file>': _oneModule, ...CALLING_FLAGS } = CODE_FLAGS;

export const COMMANDS: readonly CommandSpec[] = [
  {
    usage: 'check',
    summary: 'test a pull request: run the producer and its consumers at the base and in the working tree',
    flags: {
      '--module <file>...':
        'a consumer, with #name unless it is the default export; may be repeated. The producer is the command after --',
      ...CALLING_FLAGS,
      '--base <git-ref>':
        "compare with the merge base of this (default: the pull request's target, or the default branch)",
      '--order <order>': 'how you deploy: either (the default), consumers-first, producer-first or together',
      '--accept <path>...': 'pass a deliberate change of this path, request or tool; may be repeated',
      ...CONSUMER_FLAG,
      '--out <dir>': 'also write the reports',
    },
    examples: [
      'check --module services/billing.ts -- node scripts/emit-orders.js',
      'check --base release --order consumers-first',
      'check --accept total',
    ],
    runsBuilds: true,
    takesProgram: true,
    reports: nameReports('check'),
    load: async () => (await import('./code.js')).check,
  },
  {
    usage: 'impact [old] [new]',
    summary: 'find what changed between two versions, and which of it the code reads',
    flags: {
      ...CODE_FLAGS,
      '--unrelated': 'the samples are different records: judge only their shape',
      ...CONSUMER_FLAG,
      '--out <dir>': 'also write the reports',
    },
    examples: [
      'impact old.json new.json --module src/billing.ts#renewal',
      "impact old/ new/ --unrelated -- jq '.items | length'",
      'impact old.json new.json -- python3 report.py {file}',
      'impact',
    ],
    runsBuilds: true,
    takesProgram: true,
    reports: nameReports('impact'),
    load: async () => (await import('./code.js')).impact,
  },
  {
    usage: 'init [old-sample] [new-sample]',
    summary: 'write a project that runs, drafted from sample payloads and the code that reads them',
    flags: { ...CODE_FLAGS, '--ref <git-ref>': 'the code there is the old build, and the working tree the new one' },
    examples: [
      'init old.json new.json --module src/billing.ts#renewal',
      'init old.json new.json --ref v1.4.2 -- python3 billing.py',
      'init old.json new.json',
      'init sample.json -- ./export --json',
      'init',
    ],
    details: [
      'With two samples and code, the code is the old build, and each change that it reads becomes a field. With no code, init writes schemas and starter builds, which prove little until they call your code. With one sample it pins a producer, and with none it writes an example. --config DIR/matrix.yaml chooses the folder.',
      'Units are found from the values, so use samples of one record whose values differ from each other, and avoid 0 and 1. Without code, a sample may have up to 100,000 values, 2,000 paths and 50 levels.',
    ],
    takesProgram: true,
    load: async () => (await import('./code.js')).init,
  },
  {
    usage: 'run',
    summary: 'judge every build against every version of the payload',
    flags: {
      '--out <dir>': 'also write the reports: JSON, Markdown, HTML and JUnit',
      '--check <id>': 'run only this check, and show it in full',
      ...CONSUMER_FLAG,
    },
    examples: ['run', 'run --out reports'],
    runsBuilds: true,
    reports: nameReports('matrix'),
    load: async () => (await import('./matrix.js')).run,
  },
  {
    usage: 'fuzz',
    summary: 'look for breaks with generated and drifted payloads',
    flags: {
      '--runs <n>': 'valid payloads for each cell (default: 2000; 40 for a command without stream: true)',
      '--seed <n>': 'the seed of the random payloads (default: 1)',
      '--save <dir>': 'write the counterexamples there, for run to check from then on',
      ...CONSUMER_FLAG,
    },
    examples: ['fuzz', 'fuzz --runs 100000 --seed 7 --save fixtures/found'],
    details: [
      'Payloads come from the schemas, the scenarios, and the constants in local source and JSON files. Installed packages and databases are not read, so give their special values a scenario. Contexts are those of the scenarios. If a field is an instant, some payloads also run in another time zone. Budgets are counts, so every machine gives the same answer.',
      '--save writes a *.counterexample.json for each failure that is not waived, and lists the folder in matrix.saved.json. A file holds fourcell, build, version, fixture, field and payload. Delete it to retire it.',
    ],
    runsBuilds: true,
    load: async () => (await import('./matrix.js')).fuzz,
  },
  {
    usage: 'diff <old-schema> <new-schema>',
    summary: 'compare two schemas, OpenAPI documents or tool sets, with a payload that proves each break',
    flags: {
      '--strict': "also fail on breaks that need a key which the writer's schema never names",
      '--both': 'in documents, also fail on what would break a new caller of the old service',
      '--out <dir>': 'also write the reports: JSON, Markdown and JUnit',
    },
    examples: [
      'diff old/openapi.yaml openapi.yaml --out reports',
      'diff schemas/quote.v1.json schemas/quote.v2.json',
      "diff 'old.yaml#/components/schemas/Quote' 'api.yaml#/components/schemas/Quote' --strict",
    ],
    details: [
      'In documents, a part fails if it is removed, if its request refuses what it took, or if its response may hold what the old one did not. For webhooks and callbacks the directions are reversed. Also breaks: a parameter, body, media type, success status or output schema that is gone; a changed or removed input default; a changed style, explode, collectionFormat, contentEncoding, contentMediaType or contentSchema; a lost x-extensible-enum value. nullable and discriminator count as code generators read them.',
      'Not breaks: a request key that is gone from an open object (listed as dropped), a changed description, a lost error status, and changes to servers, basePath, security, deprecation and operationId. Between two plain schemas, default and the content keywords are annotations.',
      'A changed place is undecided, and fails, if no witness can be built or ruled out: an XML-only body, a tool that lost its input schema, a pattern that no text was found for, a schema that nothing fits, or a witness that would be huge.',
    ],
    reports: ['diff.json', 'diff.md', 'diff.junit.xml'],
    load: async () => (await import('./contracts.js')).diff,
  },
  {
    usage: 'replay [files...]',
    summary: 'put recorded traffic through every cell, and count who called',
    flags: {
      '--source <name>': 'replay only this trace source',
      '--jobs <n>': 'how many processes to use (default: one for each core)',
      '--shard <i/n>': 'replay only this part, for merge to add up',
      '--out <dir>': 'also write the reports, and receipts.jsonl',
      '--receipts <which>': 'failures (each record not preserved; the default), or all',
      ...CONSUMER_FLAG,
    },
    examples: ['replay', 'replay traces/quotes.jsonl --out out', 'replay --shard 2/8 --json'],
    details: [
      "Files are read in place of the source's own, and - is stdin. With no source declared, each record is a payload. The answer is the same for any --jobs if builds keep no state. A replay whose builds keep hanging or crashing ends early, with the finding stopped.",
      'A receipt has file, line, path, source, version, original (the record after redaction), sha256 (of original), outcome, reason, adapters and readings. Counts are always complete, but an answer keeps only 10 causes for each cell and 1,000 labels for each build.',
    ],
    runsBuilds: true,
    reports: [...nameReports('replay'), 'receipts.jsonl'],
    load: async () => (await import('./matrix.js')).replay,
  },
  {
    usage: 'merge <parts...>',
    summary: "add up the JSON answers of a replay's shards",
    flags: { '--out <dir>': 'also write the reports' },
    examples: ['merge part-1.json part-2.json'],
    details: [
      'It needs no matrix file. It exits 2 if a shard is missing, repeated or edited, or if the shards differ in their inputs, matrix file, schemas, scenarios, refs or local source files. It reads only the ledger of each answer, whose checksum catches accidents and is no signature.',
    ],
    reports: nameReports('replay'),
    load: async () => (await import('./matrix.js')).merge,
  },
  {
    usage: 'gate',
    summary: 'answer whether producers may send only one version, with no old spellings',
    flags: {
      '--to <version>': 'the version to cut over to (required)',
      '--strict': 'also block on blind spots: what the evidence could not show',
      '--skip <id>...': 'leave a condition, such as drift or lock, unchecked; may be repeated',
      '--release <x.y.z>': "the release being cut, to compare with each field's removeIn",
      '--since <git-ref>': 'as for lock --check',
      '--replayed <file>': 'use this answer of merge or replay in place of replaying',
      '--runs <n>': 'as for fuzz',
      '--seed <n>': 'as for fuzz',
      '--jobs <n>': 'as for replay',
      '--out <dir>': 'also write the reports, with all the evidence',
    },
    examples: ['gate --to v2', 'gate --to v2 --release 3.0.0 --since origin/main --out reports'],
    runsBuilds: true,
    reports: nameReports('gate'),
    load: async () => (await import('./matrix.js')).gate,
  },
  {
    usage: 'verify [files...]',
    summary: "check payloads, a command's output or recorded tool calls; with no arguments, the producers",
    flags: {
      '--schema <file>': 'check payloads against this JSON Schema',
      '--as <version>': 'check payloads against this version of the matrix file',
      '--tools <path>': 'check tool calls against this list of tools, or folder of schemas',
      '--out <dir>': 'also write a JUnit report',
    },
    examples: [
      'verify',
      'verify --as v2 samples/',
      'verify --schema schemas/quote.v2.json -- node print-quote.js',
      'verify --tools tools.json calls.jsonl',
    ],
    details: [
      "An input is a JSON or JSON Lines file (perhaps gzipped), a folder of those, - for stdin, or a command after --. A JSON array is one payload. --as accepts the previous version's spellings beside the new ones if they agree.",
      '--tools takes an MCP tools/list answer; an OpenAI or Anthropic tools array, or a recording that holds one; or a folder of NAME.schema.json files with an ALLOWLIST.txt that names one tool on each line. Calls are found at any depth, in the forms of MCP, OpenAI and Anthropic or as { name, arguments }, but not inside strings. A tool with no published schema is checked by name alone. A call must name its namespace or toolset, and be enabled by allowed_tools or configs. Tools that a tool_search loads must be in --tools too.',
      'Results are checked against the output schema, and are paired with calls by id. JSON-RPC ids repeat, so record a sessionId, connectionId, clientId or server beside each message.',
    ],
    takesProgram: true,
    reports: ['verify.junit.xml'],
    load: async () => (await import('./contracts.js')).verify,
  },
  {
    usage: 'lock',
    summary: 'pin the matrix file, schemas and fixtures, so that no edit to them goes unseen',
    flags: {
      '--check': 'write nothing, and fail if a file differs from its pin',
      '--since <git-ref>': 'with --check: also fail on a schema that changed since then without a fixture',
    },
    examples: ['lock', 'lock --check --since origin/main', 'lock --yes'],
    details: [
      'It pins the matrix file, schemas and the files that they refer to, fixtures, saved counterexamples, recordings, and whatever pin matches. Code is not pinned, nor is a refinement of a Standard Schema. Line endings and encodings make no difference. Changing existing pins needs --yes.',
      'A new or edited fixture or inline payload satisfies --since. It does not judge that fixture, and does not cover the matrix file or the files under pin.',
    ],
    load: async () => (await import('./matrix.js')).lock,
  },
  {
    usage: 'spike',
    summary: 'make a failing matrix hold within a time box, by changing only code: ship or kill',
    flags: {
      '--minutes <n>': 'the length of the time box (required)',
      '--hypothesis <text>': 'what the spike is to prove, for the verdict',
      '--out <dir>': 'also write spike-verdict.txt',
    },
    examples: ['spike --minutes 45 --hypothesis "one adapter serves every consumer" --out reports'],
    details: [
      'It reruns the matrix whenever a file changes. The verdict is ship (exit 0) once run holds, and kill (exit 1) when time is up or a file that lock would pin changes. A matrix that holds at the start is exit 2. The verdict is the first line of spike-verdict.txt.',
    ],
    runsBuilds: true,
    reports: ['spike-verdict.txt'],
    load: async () => (await import('./matrix.js')).spike,
  },
  {
    usage: 'explain <code>',
    summary: 'say what the code of a finding, a risk or a blind spot means, and how to cure it',
    examples: ['explain wrong-reading'],
    load: async () => (await import('./matrix.js')).explain,
  },
  {
    usage: 'soak',
    summary: "record a live model's answers, from the API at FOURCELL_MODEL_URL",
    flags: {
      '--max-requests <n>': 'stop after this many requests, failed ones included (default: 500)',
      '--timeout <seconds>': 'the time limit of each request (default: 60)',
    },
    examples: ['soak --dry-run', 'soak --max-requests 100'],
    details: [
      'FOURCELL_MODEL_URL is the base URL of an OpenAI-style API, to which /chat/completions is added. FOURCELL_MODEL_KEY is sent as a bearer token, is never written, and is not given to builds.',
      'It asks only for answers that are lacking, and writes each as it comes. It skips the rest, and still exits 0, if there is no URL, the cap is reached, or a request is refused or keeps failing. Retry-After is honoured. An answer that is blank, or whose finish_reason says that it was cut off, is not recorded. Replacing an edited recording needs --yes.',
    ],
    runsBuilds: true,
    load: async () => (await import('./matrix.js')).soak,
  },
];
