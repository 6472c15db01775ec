# yaml-language-server: $schema=../../json-schemas/matrix.schema.json
fourcell: 1
name: package-lock

versions:
  v1: { schema: "schemas.yaml#/$defs/v1" }
  v2: { schema: "schemas.yaml#/$defs/v2" }
  v3: { schema: "schemas.yaml#/$defs/v3" }

# greet becomes node_modules/greet. The project's own entry, under "", matches no field.
fields:
  source:
    at:
      v1: dependencies.*.version
      v2: &source packages[node_modules/*].resolved
      v3: *source
    conflict: prefer-new
  hash:
    at:
      v1: dependencies.*.integrity
      v2: &hash packages[node_modules/*].integrity
      v3: *hash
    conflict: prefer-new
  dev:
    at:
      v1: dependencies.*.dev
      v2: &dev packages[node_modules/*].dev
      v3: *dev
    default: false
    conflict: prefer-new

consumers:
  audit:
    builds:
      v1: { module: "audit.ts#fromDependencies", handles: { v2: dual-field, v3: cutover } }
      v3: { module: "audit.ts#fromPackages", handles: { v1: reject, v2: direct } }

scenarios:
  one-of-each:
    payloads: { v1: lockfiles/v1.json, v2: lockfiles/v2.json, v3: lockfiles/v3.json }
    expect:
      audit: [{ name: greet, from: "file:greet-2.3.1.tgz" }]
