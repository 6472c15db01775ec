import type { Path } from '../json/path.js';
import type { MatrixFile } from './matrix-file.js';
import type { TraceSource } from './project.js';
import { listOf, type RawSource } from './raw.js';

const RIVALS = [
  ['files', 'command'],
  ['version', 'versionPath'],
  ['context', 'contextPath'],
] as const;

export function readTraces(
  file: MatrixFile,
  raws: Record<string, RawSource> | undefined,
  versions: string[],
): TraceSource[] {
  return file.entries(raws).map(([name, raw]) => {
    const at = ['traces', name];
    const { command, format, version, context, tolerate = {}, trafficOnly = false } = raw;
    for (const [one, other] of RIVALS.filter((keys) => keys.every((key) => raw[key] !== undefined))) {
      file.report([...at, other], `${name} has both ${one} and ${other}`, 'Keep one of them.', 'key');
    }
    if (version !== undefined) file.refers([...at, 'version'], version, versions, 'version');
    if (raw.tool && (!format || format === 'har')) {
      file.report(
        [...at, 'tool'],
        'tool needs a format that has tools',
        'Add format: openai, anthropic, mcp or otlp.',
        'key',
      );
    }
    if (raw.url && format !== 'har') file.report([...at, 'url'], 'url only goes with har', 'Add format: har.', 'key');
    // The record that is made of a span says who called, and when.
    const isSpan = format === 'otlp';
    if (trafficOnly && !raw.consumerPath && !isSpan) {
      file.report(at, `${name} is trafficOnly but does not say who called`, 'Add consumerPath and timePath.', 'key');
    }
    const paths = (key: keyof RawSource & (`${string}Path` | 'redact'), wildcards: boolean = false): Path[] =>
      listOf(raw[key]).flatMap((text, i) => {
        const path = file.path([...at, key, ...(Array.isArray(raw[key]) ? [i] : [])], text, wildcards);
        return path ? [path] : [];
      });
    const where = file.entries(raw.where).map(([text, value]) => ({
      path: file.path([...at, 'where', text], text) ?? [],
      values: Array.isArray(value) ? value : [value],
    }));
    return {
      ...{ name, command, format, version, context, tolerate, trafficOnly, where },
      files: listOf(raw.files),
      tool: raw.tool === undefined ? undefined : listOf(raw.tool),
      url: raw.url === undefined ? undefined : listOf(raw.url),
      recordsPath: paths('recordsPath', true)[0],
      payloadPath: paths('payloadPath')[0],
      versionPath: paths('versionPath')[0],
      consumerPaths: isSpan && !raw.consumerPath ? [['caller']] : paths('consumerPath'),
      ignoreLabels: listOf(raw.ignoreLabels),
      timePath: paths('timePath')[0] ?? (isSpan ? ['time'] : undefined),
      contextPath: paths('contextPath')[0],
      redact: paths('redact', true),
    };
  });
}
