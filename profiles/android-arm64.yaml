description: Android 5 (API level 21) or later on 64-bit Arm
extends: android
arch: arm64
cpu: generic
instruction_sets:
  fp16: [-march=armv8.2-a+fp16]
  dotprod: [-march=armv8.2-a+dotprod]
  i8mm: [-march=armv8.2-a+dotprod+i8mm]
triple: aarch64-linux-android$min_os
flags: [-ffixed-x18]
reserved_registers: [x18] # for the shadow call stack
emulator:
  program: qemu-aarch64
  cpu_names: {generic: cortex-a53}
  cpus_with: {fp16: cortex-a76, dotprod: cortex-a76, i8mm: max}
imports: [getauxval] # for the processor's features
