description: Linux on 64-bit Arm with glibc 2.28 or later
extends: linux
arch: arm64
cpu: generic
triple: aarch64-linux-gnu
emulator:
  program: qemu-aarch64
  cpu_names: {generic: cortex-a53}
  sysroot: /usr/aarch64-linux-gnu
