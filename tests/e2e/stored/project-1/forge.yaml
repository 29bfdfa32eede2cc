format_version: 1

models:
  digits:
    graph: digits.pb
    inputs:
      image: [1, 8, 8, 1]
    outputs:
      - probabilities=scores
    optimize: speed
    cases: [cases]
    top_k: {probabilities: 3}
    min_agreement: 1

targets:
  ios-arm64:
    min_os: "15.0"
    cpu: apple-a12
  rpi:
    cpu: cortex-a7
    runner: qemu

toolchain: zig
out: libraries
max_size: 1MB
verify: true
debug_info: false
threads: 2
jobs: 2
bench: {runs: 5}
