# Records a live model's answers for someone to review and commit. It never runs on a pull request, so it blocks none.
# To opt in, set the repository variable FOURCELL_MODEL_URL and the secret FOURCELL_MODEL_KEY.
name: Fourcell soak
on:
  workflow_dispatch:
  schedule:
    - cron: 17 3 * * 1

permissions:
  contents: read

jobs:
  soak:
    if: ${{ vars.FOURCELL_MODEL_URL != '' }}
    continue-on-error: true
    runs-on: ubuntu-latest
    timeout-minutes: 70
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: npm ci
      - name: Record the missing answers
        # It stops well before the job would, which leaves time to keep the answers that were paid for.
        timeout-minutes: 50
        env:
          FOURCELL_MODEL_URL: ${{ vars.FOURCELL_MODEL_URL }}
          FOURCELL_MODEL_KEY: ${{ secrets.FOURCELL_MODEL_KEY }}
        run: node_modules/.bin/fourcell soak --max-requests 200
      - uses: actions/upload-artifact@v7
        if: ${{ always() }}
        with:
          name: fourcell-recordings
          path: fixtures/recordings
