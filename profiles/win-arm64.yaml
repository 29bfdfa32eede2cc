description: Windows 10 or later on Arm, for MSVC's linker
extends: windows
arch: arm64
cpu: generic
instruction_sets:
  fp16: [-march=armv8.2-a+fp16]
  dotprod: [-march=armv8.2-a+dotprod]
  i8mm: [-march=armv8.2-a+dotprod+i8mm]
triple: aarch64-pc-windows-msvc
toolchain_variables:
  zig: {target: aarch64-windows-gnu}
emulator:
  program: qemu-aarch64
  cpu_names: {generic: cortex-a53}
  cpus_with: {fp16: cortex-a76, dotprod: cortex-a76, i8mm: max}
imports: [IsProcessorFeaturePresent]
