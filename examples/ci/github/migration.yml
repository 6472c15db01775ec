# Checks the pins, the matrix and generated payloads. It needs no secret, and no network once npm ci is done.
name: Fourcell migration
on: pull_request

permissions:
  contents: read

jobs:
  fourcell:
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
      - uses: ./node_modules/fourcell
        with:
          # A pull request is checked out as a merge commit, whose first parent is the base branch.
          since: HEAD^1
          out: fourcell-reports
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: fourcell-reports
          path: fourcell-reports
