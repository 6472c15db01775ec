// The JSON answer of `replay` and `merge`.

import type { Json } from '../../base/json/value.js';
import type { MisreadBare, SampledCell } from '../../engine/evidence/conclude.js';
import type { Finding, RecordPlace, Risk } from '../../engine/evidence/finding.js';
import type { WaiverUse } from '../../engine/evidence/waivers.js';

/** Every record counts once, as the first of these that applies. */
export interface RecordCounts {
  total: number;
  unreadable: number;
  unknownVersion: number;
  invalid: number;
  conflicts: number;
  replayed: number;
}

export interface ReplayFinding extends Finding {
  /** The first few records that it is about. */
  locations: RecordPlace[];
}

export interface ReplayCell extends SampledCell {
  /** False if its version had no records. It then does not change the verdict. */
  tested: boolean;
}

export interface Traffic {
  /** Null for records that have none. Past 1,000 labels of one build, the rest share the label `(other labels)`. */
  label: string | null;
  /** Null if no build has this label. */
  build: string | null;
  count: number;
  /** Of all traffic, from 0 to 1. */
  share: number;
  lastSeen: string | null;
}

export interface TrafficDay {
  /** In UTC, as `2026-12-01`. */
  day: string;
  build: string | null;
  count: number;
}

export interface SourceResult {
  name: string;
  trafficOnly: boolean;
  /** How many files, or other inputs, it had. */
  inputs: number;
  /** How many of its replayed records a build of their own version refused. */
  refused: number;
  /** In a source that is only traffic, only `total` and `unreadable` are counted. */
  records: RecordCounts;
}

export interface ReplayAnswer {
  fourcell: 1;
  command: 'replay' | 'merge';
  ok: boolean;
  name: string;
  /** Of the sources that have payloads. */
  records: RecordCounts;
  sources: SourceResult[];
  cells: ReplayCell[];
  /** Cells that got no records, and why. */
  leftOut: { build: string; version: string; reason: string }[];
  /** Replayed records that no cross cell saw. */
  unjudged: number;
  /** Builds that read the scenarios rightly with no adapter or legacy keys, but not these records. Only the gate fails on it. */
  misreadBare: MisreadBare[];
  traffic: Traffic[];
  days: TrafficDay[];
  findings: ReplayFinding[];
  risks: Risk[];
  waivers: WaiverUse[];
  /** Set if this is one shard of a replay. */
  shard: { index: number; count: number } | null;
  /** The counts that `merge` and `gate --replayed` read. Its shape is private. */
  ledger: Json;
  /** The files that `--out` wrote, or would in a dry run. */
  written?: string[] | undefined;
}
