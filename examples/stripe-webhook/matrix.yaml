# yaml-language-server: $schema=../../json-schemas/matrix.schema.json
fourcell: 1
name: invoice-paid

versions:
  v1: {}
  v2: {}

fields:
  tax:
    at:
      v1: data.object.tax
      v2: data.object.total_taxes[0].amount
    conflict: prefer-new

consumers:
  billing:
    via: { request: POST /webhooks/stripe, sign: { as: stripe, secret: whsec_example } }
    env: { WEBHOOK_SECRET: whsec_example, LEDGER_URL: "{url}" }
    effects: { calls: true }
    builds:
      v1: { module: app.mjs, handles: { v2: direct } }

scenarios:
  taxed:
    payloads:
      v1: { type: invoice.paid, data: { object: { id: in_204, total: 6000, tax: 1000 } } }
      v2: { type: invoice.paid, data: { object: { id: in_204, total: 6000, total_taxes: [{ amount: 1000 }] } } }
    expect:
      billing:
        calls: [{ method: POST, path: /entries, body: { invoice: in_204, tax: 1000 } }]

waivers:
  - build: billing@v1
    version: v1
    fixture: [missing, "null"]
    reason: An invoice with no tax is booked as zero tax.
