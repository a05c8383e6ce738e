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
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - name: Run the suites
        run: >-
          cargo xtask dryrun --quiet
          --json reports/results.json --junit reports/junit.xml
          --markdown reports/summary.md --html reports/results.html
      - name: Upload the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: reports
          path: reports/
      - name: Upload the pending snapshots
        if: ${{ failure() }}
        uses: actions/upload-artifact@v7
        with:
          name: pending-snapshots
          path: golden/**/*.snap.new
          if-no-files-found: ignore
      - name: Run every other check
        if: ${{ !cancelled() }}
        run: .ci/run

  # The runner's end-to-end tests need the sandbox, which macOS lacks.
  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: cargo xtask dryrun --quiet
      - run: cargo test --package dryrun-games --package dist
      - run: cargo test --package dryrun --lib
      - run: cargo xtask dist
      - run: .ci/try-dist
