# yaml-language-server: $schema=../../json-schemas/matrix.schema.json
fourcell: 1
name: shop

producers:
  orders: { command: [node, packages/orders/emit-samples.js] }

consumers:
  billing: { module: packages/billing/app.js, via: { request: POST /events/order-placed } }
  sales: { module: analytics/sales.py#to_row }
