description: Linux on 64-bit Arm with glibc 2.28 or later
aliases: [jetson-nano, jetson-orin, orange-pi5, rock5]
extends: linux
arch: arm64
cpu: generic
instruction_sets:
  fp16: [-march=armv8.2-a+fp16]
  dotprod: [-march=armv8.2-a+dotprod]
  i8mm: [-march=armv8.2-a+dotprod+i8mm]
triple: aarch64-linux-gnu
emulator:
  program: qemu-aarch64
  cpu_names: {generic: cortex-a53}
  cpus_with: {fp16: cortex-a76, dotprod: cortex-a76, i8mm: max}
  sysroot: /usr/aarch64-linux-gnu
imports: [getauxval] # for the processor's features
