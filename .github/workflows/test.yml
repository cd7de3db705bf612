name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_INCREMENTAL: 0
  # The version is fixed, because each release of Rust brings new lints and the scripts deny warnings.
  RUSTUP_TOOLCHAIN: 1.95.0

defaults:
  run:
    shell: bash

jobs:
  test:
    name: ${{ matrix.script }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04]
        script: [test, test-c, test-js, test-python, test-web, bevy]
        include:
          - { os: macos-latest, script: test }
          - { os: windows-latest, script: test }
    env:
      # On Ubuntu, the package `chromium` is only a wrapper for a snap, so use the runner's own browser.
      CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --no-self-update
      - uses: actions/setup-node@v4
        if: matrix.script == 'test-js' || matrix.script == 'test-web'
        with:
          node-version: 22
      - run: scripts/${{ matrix.script }}
