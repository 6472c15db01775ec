# yaml-language-server: $schema=../../json-schemas/matrix.schema.json
fourcell: 1
name: tracker

producers:
  tracker:
    command: [node, server.js]
    calls:
      - { name: get_ticket, arguments: { id: 7 } }
      - { name: get_ticket, arguments: { id: 8 } }

consumers:
  triage: { module: triage.js#triage }
