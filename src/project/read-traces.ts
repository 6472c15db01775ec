// Reads the `traces` section: where recorded traffic is, and where each record has its payload, caller and time.

import type { Path } from '../json/path.js';
import type { MatrixFile } from './matrix-file.js';
import type { TraceSource } from './project.js';
import { type RawSource, toList } from './raw.js';

const EXCLUSIVE_KEYS = [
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
    for (const [one, other] of EXCLUSIVE_KEYS.filter((keys) => keys.every((key) => raw[key] !== undefined))) {
      file.report([...at, other], `${name} has both ${one} and ${other}`, 'Keep one of them.', 'key');
    }
    if (version !== undefined) file.checkName([...at, 'version'], version, versions, 'version');
    if (raw.tool && (!format || format === 'har')) {
      file.report(
        [...at, 'tool'],
        'tool needs a format that has tools',
        'Add format: openai, anthropic, mcp or otlp.',
        'key',
      );
    }
    if (raw.url && format !== 'har') file.report([...at, 'url'], 'url only goes with har', 'Add format: har.', 'key');
    // A record made from an OTLP span always has `caller` and `time`.
    const isSpan = format === 'otlp';
    if (trafficOnly && !raw.consumerPath && !isSpan) {
      file.report(at, `${name} is trafficOnly but does not say who called`, 'Add consumerPath and timePath.', 'key');
    }
    const readPaths = (key: keyof RawSource & (`${string}Path` | 'redact'), wildcards: boolean = false): Path[] =>
      toList(raw[key]).flatMap((text, i) => {
        const path = file.readPath([...at, key, ...(Array.isArray(raw[key]) ? [i] : [])], text, wildcards);
        return path ? [path] : [];
      });
    const where = file.entries(raw.where).map(([text, value]) => ({
      path: file.readPath([...at, 'where', text], text) ?? [],
      values: Array.isArray(value) ? value : [value],
    }));
    return {
      name,
      command,
      format,
      version,
      context,
      tolerate,
      trafficOnly,
      where,
      files: toList(raw.files),
      tool: raw.tool === undefined ? undefined : toList(raw.tool),
      url: raw.url === undefined ? undefined : toList(raw.url),
      recordsPath: readPaths('recordsPath', true)[0],
      payloadPath: readPaths('payloadPath')[0],
      versionPath: readPaths('versionPath')[0],
      consumerPaths: isSpan && !raw.consumerPath ? [['caller']] : readPaths('consumerPath'),
      ignoreLabels: toList(raw.ignoreLabels),
      timePath: readPaths('timePath')[0] ?? (isSpan ? ['time'] : undefined),
      contextPath: readPaths('contextPath')[0],
      redact: readPaths('redact', true),
    };
  });
}
