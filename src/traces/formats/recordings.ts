import type { TraceFormat } from '../piece.js';
import { anthropic } from './anthropic.js';
import { har } from './har.js';
import { mcp } from './mcp.js';
import { openai } from './openai.js';
import { otlp } from './otlp.js';
import type { Recording } from './recording.js';

export const RECORDINGS: Record<TraceFormat, Recording> = { openai, anthropic, mcp, har, otlp };
