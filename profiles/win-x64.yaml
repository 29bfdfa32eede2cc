description: Windows 10 or later on x64, for MSVC's linker; uses AVX2 or AVX-512 if it can
extends: windows
arch: x86_64
cpu: x86-64
instruction_sets:
  avx2: [-mavx2, -mfma]
  avx512: [-mavx512f, -mavx512dq, -mavx512vl, -mavx512bw, -mfma]
  avx512_vnni: [-mavx512f, -mavx512dq, -mavx512vl, -mavx512bw, -mavx512vnni, -mfma]
triple: x86_64-pc-windows-msvc
toolchain_variables:
  zig: {target: x86_64-windows-gnu}
emulator:
  program: qemu-x86_64
  cpu_names: {x86-64: qemu64}
  cpus_with: {avx2: max}
imports: [_fltused] # MSVC's mark of code that uses floating point
