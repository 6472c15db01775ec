# yaml-language-server: $schema=../../json-schemas/matrix.schema.json
fourcell: 1
name: quote-result

versions:
  text:
    embedded: ["content[0].text"]
  structured: {}

fields:
  symbol:
    at:
      text: content[0].text.symbol
      structured: structuredContent.symbol
    conflict: prefer-new
  price:
    at:
      text: { path: "content[0].text.price", unit: USD }
      structured: { path: structuredContent.price, unit: USD }
    conflict: prefer-new

adapters:
  lift: { from: text, to: structured, builtin: true }

consumers:
  client:
    builds:
      text: { module: "client.ts#fromText", handles: { structured: dual-field } }
      structured: { module: "client.ts#fromStructured", handles: { text: adapter } }

scenarios:
  acme:
    payloads:
      text:
        content: [{ type: text, text: '{"symbol": "ACME", "price": 100}' }]
      structured:
        content: [{ type: text, text: One share of ACME costs 100 USD. }]
        structuredContent: { symbol: ACME, price: 100 }
    expect:
      client: { symbol: ACME, price: 100 USD }
