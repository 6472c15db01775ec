# Runs the producers and consumers before and after the change.
# It needs no secret, and no network once npm ci is done.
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
          # check runs the code of the base commit too, so it needs the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: npm ci
      - uses: ./node_modules/fourcell
        with:
          commands: check
          # With no matrix file, name your code here:
          # producer: node scripts/emit-orders.js
          # modules: services/billing.ts
          out: fourcell-reports
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: fourcell-reports
          path: fourcell-reports
