# The gate, for more traffic than one runner replays in good time.
name: Fourcell sharded gate
on:
  workflow_dispatch:
    inputs:
      to:
        description: The version to cut over to
        required: true
      release:
        description: The release being cut, such as 3.0.0

permissions:
  contents: read

jobs:
  replay:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: npm ci
      # Fetch your traces and access logs here. Every shard needs the same files, and none may still be growing.
      - name: Replay one shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # Exit 1 is a finding, which the gate will weigh. Any other code fails this job.
        run: |
          mkdir -p parts
          node_modules/.bin/fourcell replay --shard "$SHARD/$SHARDS" --json > "parts/$SHARD.json" || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v7
        with:
          name: fourcell-part-${{ matrix.shard }}
          path: parts
          overwrite: true

  gate:
    needs: replay
    # GitHub counts a skipped job as a success. So this one runs after a failed shard too, and merge refuses the gap.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: npm ci
      # Fetch the same traces as the shards. The gate only samples them, to find changes that nobody declared.
      - uses: actions/download-artifact@v8
        with:
          pattern: fourcell-part-*
          merge-multiple: true
          path: parts
      - name: Merge the shards
        run: node_modules/.bin/fourcell merge parts/*.json --json > replayed.json || [ $? -eq 1 ]
      - uses: ./node_modules/fourcell
        with:
          commands: gate
          to: ${{ inputs.to }}
          release: ${{ inputs.release }}
          replayed: replayed.json
          out: fourcell-reports
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: fourcell-gate
          path: fourcell-reports
