# Runs the producer and its consumers before and after each pull request, and fails if a consumer would misread it.
name: Fourcell
on: pull_request

permissions:
  contents: read

jobs:
  fourcell:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          # check needs the commit that the pull request starts from, and the messages of the commits since.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: npm ci
      - uses: ./node_modules/fourcell
        with:
          commands: check
          # Name your own code here. Or leave these two out, and describe it in matrix.yaml.
          producer: node scripts/emit-orders.js
          modules: services/billing.ts
          out: fourcell-reports
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: fourcell-reports
          path: fourcell-reports
