# Builds forge's optimised wheels. docs/start/installing.md explains it.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: wheels-${{ github.ref }}
  cancel-in-progress: true

jobs:
  wheel:
    name: ${{ matrix.host }}
    runs-on: ubuntu-24.04 # its protoc is the release that cmake/sources.txt pins
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        host: [linux-x64, linux-arm64, macos-arm64, win-x64, win-arm64]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false

      - name: Build the wheel
        env:
          HOST: ${{ matrix.host }}
        run: scripts/cross-build --wheel "$HOST"

      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: wheel-${{ matrix.host }}
          path: build/wheels/*.whl
          if-no-files-found: error
