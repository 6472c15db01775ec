# Only the parts of a lockfile that the audit reads, for a project whose packages are all fetched and none linked.
$defs:
  v1:
    type: object
    properties:
      dependencies: { $ref: "#/$defs/dependencies" }
  v2:
    type: object
    required: [packages]
    properties:
      dependencies: { $ref: "#/$defs/dependencies" }
      packages: { $ref: "#/$defs/packages" }
  v3:
    type: object
    required: [packages]
    properties:
      packages: { $ref: "#/$defs/packages" }
  dependencies:
    type: object
    additionalProperties:
      type: object
      required: [version, integrity]
      properties:
        version: { type: string }
        integrity: { type: string }
        dev: { type: boolean }
  packages:
    type: object
    patternProperties:
      ^node_modules/:
        type: object
        required: [resolved, integrity]
        properties:
          resolved: { type: string }
          integrity: { type: string }
          dev: { type: boolean }
