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

  # The browser tests need code-server, which Windows lacks.
  windows:
    strategy:
      fail-fast: false
      matrix:
        node: [20, current]
    runs-on: windows-latest
    timeout-minutes: 90
    # The tests start sh and the programs that come with Git's bash.
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python3 -m pip install pytest
      - run: |
          GOBIN="$RUNNER_TEMP/bin" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: npm run package
      - run: npm run lint
      - run: node test/host/launch.mjs
      - run: npx vitest run --project "core*"
        if: ${{ !cancelled() }}
