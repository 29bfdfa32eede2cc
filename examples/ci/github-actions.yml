# Copy to .github/workflows/model.yml, in a repository with a forge.yaml at its top and forge as a
# submodule at third_party/forge. docs/guides/ci.md explains it.
name: model

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  libraries:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install what the checkout and the cache need
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates ccache git git-lfs zstd

      - uses: actions/checkout@v5
        with:
          submodules: true
          lfs: true

      # An entry never changes, so each commit saves a new one, and starts from the nearest.
      - uses: actions/cache@v5
        with:
          path: .forge
          key: forge-${{ hashFiles('forge.lock') }}-${{ github.sha }}
          restore-keys: |
            forge-${{ hashFiles('forge.lock') }}-
            forge-

      - name: Build the libraries, and run each on the cases
        env:
          CMAKE_CXX_COMPILER_LAUNCHER: ccache # for forge itself
        run: |
          export FORGE_HOME="$PWD/.forge/home" FORGE_CACHE="$PWD/.forge/cache"
          export CCACHE_DIR="$PWD/.forge/ccache"
          third_party/forge/scripts/forge build --locked --verify --junit report.xml
          third_party/forge/scripts/forge cache trim --max-size 1GB

      - uses: actions/upload-artifact@v7
        with:
          name: libraries
          path: out
          if-no-files-found: error

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.xml
