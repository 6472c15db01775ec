// Two editions of an MCP client that reads the quote tool's result.

interface Quote {
  symbol?: unknown;
  price?: unknown;
}

interface ToolResult {
  content?: { text?: string }[];
  structuredContent?: Quote;
}

function read({ symbol, price }: Quote): object {
  if (typeof symbol !== 'string' || typeof price !== 'number') return { unresolved: 'the result holds no quote' };
  return { symbol, price: { amount: price, currency: 'USD' } };
}

export function fromText({ content }: ToolResult): object {
  return read(JSON.parse(content?.[0]?.text ?? '{}'));
}

export function fromStructured({ structuredContent = {} }: ToolResult): object {
  return read(structuredContent);
}
