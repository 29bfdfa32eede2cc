description: iPhone and iPad, iOS 13 or later
extends: apple
os: ios
arch: arm64
cpu: apple-a7
min_os: "13.0"
xcode_min_os: "15.0" # Xcode 27 refuses less
reserved_registers: [x18]
instruction_sets:
  fp16: [-march=armv8.2-a+fp16]
  dotprod: [-march=armv8.2-a+dotprod]
  i8mm: [-march=armv8.2-a+dotprod+i8mm]
triple: arm64-apple-ios$min_os
toolchain_variables:
  zig: {target: aarch64-ios.$min_os}
emulator:
  program: qemu-aarch64
  cpu_names: {apple-a7: cortex-a53} # both are ARMv8.0
  cpus_with: {fp16: cortex-a76, dotprod: cortex-a76, i8mm: max}
