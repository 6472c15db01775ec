// The outline of `check`'s answer: the safe order, each consumer's four cells, and then what `impact` would show.

import { formatCodeList, formatCount } from '../../../base/problems/words.js';
import type { CheckAnswer, ProducerSummary } from '../../../commands/check/answer.js';
import type { SampledCell } from '../../../engine/evidence/conclude.js';
import { type Block, code, type Span, type Status, span, text } from './blocks.js';
import { outlineImpact } from './impact.js';
import type { SourceOutline } from './source.js';

const ORDER_SENTENCES: Readonly<Record<CheckAnswer['order'], string>> = {
  either: 'The producer and the consumers can ship in any order.',
  'consumers-first': 'The consumers must ship before the producer.',
  'producer-first': 'The producer must ship before the consumers.',
  together: 'The producer and the consumers must ship at the same time.',
  none: 'No order of shipping is safe.',
};

function describeCell(
  { holds, waived, outcomes }: SampledCell,
  { ok, findings }: CheckAnswer,
  cellName: string,
): Status & { to?: string | undefined } {
  if (holds) return waived > 0 ? { as: 'warn', text: 'accepted' } : { as: 'good', text: 'holds' };
  if (outcomes.wrong === 0) return { as: 'none', text: 'untested' };
  const finding = findings.find(({ cells }) => cells.some(({ build, version }) => `${build} ${version}` === cellName));
  return ok || !finding ? { as: 'warn', text: 'must not meet' } : { as: 'bad', text: 'fails', to: finding.id };
}

function makeCellTable(check: CheckAnswer): Block {
  const builds = [...new Set(check.cells.map(({ build }) => build))];
  const items = builds.map((build) => [
    code(build),
    ...check.cells
      .filter((cell) => cell.build === build)
      .map((cell) => describeCell(cell, check, `${build} ${cell.version}`)),
  ]);
  return { kind: 'table', noun: 'build', head: ['Build', 'Old payload', 'New payload'], items };
}

function describeProducer({ name, pairs, moving }: ProducerSummary): Span {
  const verb = moving.length === 1 ? 'changes on every run, so only its' : 'change on every run, so only their';
  const note = moving.length > 0 ? ` ${formatCodeList(moving)} ${verb} spelling was compared.` : '';
  return span('detail', `${name} gave ${formatCount(pairs, 'pair')} of payloads.${note}`);
}

function describeVerdict({ ok, verdict, order, deploys, pairs, findings, cells }: CheckAnswer): string {
  if (verdict === 'undecided')
    return `Undecided: ${formatCount(findings.length, 'finding stands', 'findings stand')} in the way of a pass.`;
  if (!ok) return `${formatCount(findings.length, 'finding')}. ${ORDER_SENTENCES[order]}`;
  if (cells.length === 0)
    return `No key is gone or retyped in ${formatCount(pairs, 'pair')} of payloads. Only the producer's own changes were judged.`;
  if (order === 'either')
    return `Nothing breaks in ${formatCount(pairs, 'pair')} of payloads. ${ORDER_SENTENCES.either}`;
  return `Safe if deployed as stated (${deploys}). ${ORDER_SENTENCES[order]}`;
}

export function outlineCheck(check: CheckAnswer): SourceOutline {
  const { name, base, accepted, producers, cells } = check;
  const impact = outlineImpact(check, undefined);
  const commit = base.commit.slice(0, 7);
  const against = base.commit.startsWith(base.ref) ? commit : `${base.ref} (${commit})`;
  const used = accepted.filter((one) => one.used).map(({ path }) => path);
  const unused = accepted.filter((one) => !one.used).map(({ path }) => path);
  const blocks: Block[] = [
    ...(cells.length > 0 ? [makeCellTable(check)] : []),
    text(base.isHead && span('detail', 'The base is the current commit, so only uncommitted changes were tested.')),
    ...producers.map((producer) => text(describeProducer(producer))),
    text(used.length > 0 && span('warn', `Accepted as deliberate: ${formatCodeList(used)}.`)),
    text(unused.length > 0 && span('detail', `Accepted, though nothing failed there: ${formatCodeList(unused)}.`)),
  ];
  const about =
    'The base build is the code that is deployed, and the new build is the working tree. Each was run on what the producer gives at both commits.';
  return {
    ...impact,
    title: `${name}, against ${against}`,
    sentence: `${describeVerdict(check)}${used.length > 0 ? ` ${formatCount(used.length, 'change was', 'changes were')} accepted.` : ''}`,
    about: `The working tree against ${against}. `,
    sections: [{ id: 'grid', title: 'The four cells', about, blocks, terminalBlocks: blocks }, ...impact.sections],
  };
}
