name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        node: [20, current]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      # With a display, the extension-host suite runs in desktop VS Code.
      - if: runner.os == 'Linux'
        run: xvfb-run -a npm test
      - if: runner.os == 'macOS'
        run: |
          brew install coreutils gnu-sed util-linux
          prefix="$(brew --prefix)/opt"
          PATH="$prefix/coreutils/libexec/gnubin:$prefix/gnu-sed/libexec/gnubin:$PATH:$prefix/util-linux/bin" npm test

  # The CLI's tests need a POSIX shell, and the browser tests need code-server, which Windows lacks.
  windows:
    strategy:
      fail-fast: false
      matrix:
        node: [20, current]
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm run package
      - run: npm run lint
      - run: npm run test:quick
      - run: node test/host/launch.mjs
