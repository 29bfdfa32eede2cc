description: macOS 11 or later on Apple silicon
extends: apple
os: macos
arch: arm64
cpu: apple-m1
min_os: "11.0"
xcode_min_os: "12.0" # Xcode 27 refuses less
reserved_registers: [x18]
instruction_sets:
  fp16: [-march=armv8.2-a+fp16]
  dotprod: [-march=armv8.2-a+dotprod]
  i8mm: [-march=armv8.2-a+dotprod+i8mm]
triple: arm64-apple-macos$min_os
toolchain_variables:
  zig: {target: aarch64-macos.$min_os}
emulator:
  program: qemu-aarch64
  cpu_names: {apple-m1: "max,sve=off"} # qemu has no other core with all of ARMv8.4
