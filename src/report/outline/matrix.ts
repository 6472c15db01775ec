import type { Finding } from '../../evidence/finding.js';
import { counted, list } from '../../problems/words.js';
import type { CellResult, RunAnswer } from '../../run/answer.js';
import { promptChanges } from '../prompts.js';
import { BARE, unbridged } from '../wording.js';
import { type Block, type Card, code, headed, type Section, section, verdictSpan } from './blocks.js';
import { findingCards } from './findings.js';

/** Nearly every fixture changes a prompt, so all but the most pressing start out closed. */
const OPEN_CHANGES = 3;

function gridBlocks(run: RunAnswer, kind: CellResult['kind']): Block[] {
  const cells = run.cells.filter((cell) => cell.kind === kind);
  return [
    { kind: 'grid', versions: run.versions.map(({ name }) => name), cells },
    ...headed(BARE, { kind: 'list', items: unbridged(cells) }),
  ];
}

/** The grid of code, and apart from it the grid of models. */
export function gridSections(run: RunAnswer): Section[] {
  const hasModels = run.cells.some(({ kind }) => kind === 'behavioural');
  return [
    ...section({
      id: 'grid',
      title: hasModels ? 'Structure: what code reads' : 'The matrix',
      about:
        'Each cell is one build of a consumer, run on one version of the payload. It holds if the build does as the project claims: it reads the same meaning, or refuses where it should.',
      blocks: gridBlocks(run, 'structural'),
    }),
    ...section({
      id: 'behaviour',
      title: 'Behaviour: what models answer',
      about:
        'A key that code ignores can still sway a model. These cells are judged by recorded answers. A prompt that has none is unverified, which is no evidence of stable behaviour.',
      blocks: gridBlocks(run, 'behavioural'),
    }),
  ];
}

export function findingSections(run: RunAnswer): Section[] {
  const models = new Set(run.cells.filter(({ kind }) => kind === 'behavioural').map(({ build }) => build));
  const ofModel = ({ cells }: Finding): boolean => cells.length > 0 && cells.every(({ build }) => models.has(build));
  const ofCode = run.findings.filter((finding) => !ofModel(finding));
  const ofModels = run.findings.filter(ofModel);
  const changes = promptChanges(run).map(
    ({ title, tone, lines }): Card => ({
      tone,
      title,
      lines: [],
      exhibits: [{ label: 'Change in the prompt', text: lines.join('\n'), language: 'diff' }],
    }),
  );
  const open = Math.max(OPEN_CHANGES, changes.filter(({ tone }) => tone === 'bad').length);
  const others = changes.slice(open);
  return [
    ...section({ id: 'findings', title: 'Findings', blocks: [findingCards(ofCode, 'check')] }),
    ...section({
      id: 'model-findings',
      title: 'Behavioural findings',
      blocks: [
        findingCards(
          ofModels.filter(({ code }) => code !== 'noisy'),
          'check',
        ),
        ...headed(
          'Noise: the model disagrees with itself',
          findingCards(
            ofModels.filter(({ code }) => code === 'noisy'),
            'check',
          ),
        ),
      ],
    }),
    ...section({
      id: 'prompts',
      title: 'Changes to prompts',
      about:
        'The fixtures that change what a model is shown, each against the prompt that its reference answer came from.',
      blocks: [
        { kind: 'cards', noun: 'change', cards: changes.slice(0, open) },
        { kind: 'cards', noun: 'change', cards: others, folded: counted(others.length, 'more change') },
      ],
    }),
  ];
}

export function fieldsSection({ fields }: RunAnswer): Section[] {
  const rows = fields.map(({ name, dependents }) => [
    code(name),
    dependents.length > 0 ? list(dependents) : { text: 'no build', as: 'warn' as const },
  ]);
  return section({
    id: 'fields',
    title: 'Who depends on what',
    about: 'A build depends on a field if its reading changes when only that field does.',
    blocks: [{ kind: 'table', head: ['Field', 'Builds that depend on it'], rows }],
  });
}

export function producersSection({ producers }: RunAnswer): Section[] {
  const rows = producers.map(({ name, emits, ok, checked, problems }) => [
    code(name),
    emits,
    verdictSpan(ok, `${ok ? 'as declared' : counted(problems.length, 'problem')} in ${counted(checked, 'payload')}`),
  ]);
  return section({
    id: 'producers',
    title: 'Producers',
    about: 'The real programs that emit the payload, each run and checked against its version.',
    blocks: [{ kind: 'table', head: ['Producer', 'Emits', 'Result'], rows }],
  });
}

export function schemasSection({ versions }: RunAnswer): Section[] {
  const rows = versions.flatMap(({ name, schema, fingerprint }) =>
    fingerprint === null ? [] : [[name, code(schema ?? ''), code(fingerprint)]],
  );
  return section({
    id: 'schemas',
    title: 'Schema fingerprints',
    blocks: [{ kind: 'table', head: ['Version', 'Schema', 'SHA-256'], rows }],
  });
}
