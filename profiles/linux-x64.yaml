description: Linux with glibc 2.28 or later; uses AVX2 or AVX-512 if it can
extends: linux
arch: x86_64
cpu: x86-64
instruction_sets:
  avx2: [-mavx2, -mfma]
  avx512: [-mavx512f, -mavx512dq, -mavx512vl, -mavx512bw, -mfma]
  avx512_vnni: [-mavx512f, -mavx512dq, -mavx512vl, -mavx512bw, -mavx512vnni, -mfma]
triple: x86_64-linux-gnu
emulator:
  program: qemu-x86_64
  cpu_names: {x86-64: qemu64}
  cpus_with: {avx2: max}
  sysroot: /usr/x86_64-linux-gnu
