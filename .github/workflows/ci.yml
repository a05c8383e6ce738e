name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Run the suites
        run: >-
          cargo xtask dryrun --quiet
          --json reports/results.json --junit reports/junit.xml
          --markdown reports/summary.md --html reports/results.html
      - name: Upload the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: reports/
      - name: Upload the pending snapshots
        if: ${{ failure() }}
        uses: actions/upload-artifact@v4
        with:
          name: pending-snapshots
          path: golden/**/*.snap.new
          if-no-files-found: ignore
      - name: Run every other check
        if: ${{ !cancelled() }}
        run: .ci/run
