// The table of recording formats. To add one, write a `Recording` and name it here.
import type { TraceFormat } from '../piece.js';
import { anthropic } from './anthropic.js';
import { har } from './har.js';
import { mcp } from './mcp.js';
import { openai } from './openai.js';
import { otlp } from './otlp.js';
import type { Recording, ToolRecording } from './recording.js';

export const RECORDINGS: Record<TraceFormat, Recording> = { openai, anthropic, mcp, har, otlp };

/** The formats in which `verify` looks for calls, in the order in which it tries them. */
export const TOOL_RECORDINGS: readonly ToolRecording[] = [anthropic, openai, mcp];
