name: Release

# The files become artifacts of the run. Nothing is published.
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - run: .ci/run
      - run: .ci/release

  dist:
    needs: check
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - name: Check that the tag is the version
        run: '[[ $(cargo pkgid --package dryrun) == *[#@]"${GITHUB_REF_NAME#v}" ]]'
      - run: cargo xtask dist
      - run: .ci/try-dist
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.os }}
          path: target/dist/
          if-no-files-found: error
