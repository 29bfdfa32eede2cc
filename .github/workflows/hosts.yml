# Installs forge on macOS and Windows, and gives what it writes to the vendors' own tools.
name: hosts

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

concurrency:
  group: hosts-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest, windows-11-arm]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0 # pip clones it
          persist-credentials: false

      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.13"

      - name: Install forge, and build and run its libraries, projects and packages
        run: python scripts/check_host.py
