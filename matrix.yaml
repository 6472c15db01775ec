# yaml-language-server: $schema=json-schemas/matrix.schema.json
fourcell: 1
name: quote

versions:
  v1: { schema: schemas/quote.v1.json }
  v2: { schema: schemas/quote.v2.json }

fields:
  price:
    at:
      v1: { path: price, unit: USD }
      v2: { path: price_cents, unit: minor, currencyPath: currency }
    conflict: reject
    removeIn: 3.0.0

adapters:
  upgrade: { from: v1, to: v2, module: adapters/upgrade.ts }
  downgrade: { from: v2, to: v1, builtin: true }

consumers:
  sizer:
    builds:
      v1: { module: consumers/sizer-v1.ts, handles: { v2: adapter }, labels: ["sizer/1.*"] }
      v2: { module: consumers/sizer-v2.ts, handles: { v1: adapter }, labels: ["sizer/2.*"] }

scenarios:
  hundred-dollars:
    payloads: { v1: fixtures/old.json, v2: fixtures/new.json }
    context: { budget: 1000 }
    expect:
      sizer: { price: 100 USD, quantity: 10 }
    fixtures:
      - { kind: dual, version: v2, payload: fixtures/dual.json }
      - { kind: conflict, version: v2, field: price, payload: fixtures/conflict.json }
      - { kind: missing, version: v2, field: price, payload: fixtures/missing.json }
      - { kind: "null", version: v2, field: price, payload: fixtures/null.json }
      - { kind: extra, version: v2, payload: fixtures/extra-key.json }

traces:
  quotes: { files: traces/quotes.jsonl, payloadPath: quote, versionPath: version }
  access-log:
    files: traces/access.jsonl
    trafficOnly: true
    consumerPath: client
    timePath: ts
    ignoreLabels: ["uptime-probe/*"]

gate: { strict: true }

waivers:
  - build: sizer@v1
    version: v1
    fixture: [missing, "null"]
    reason: The shipped sizer falls back to 0, and retires with v1.
