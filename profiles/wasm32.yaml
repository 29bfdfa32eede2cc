description: WebAssembly with SIMD, for WASI's C library; one thread
extends: base
os: wasi
arch: wasm32
cpu: generic
format: wasm
min_os: "0.1"
flags: [-msimd128]
triple: wasm32-wasi
imports: [
  frexpf, hypotf, ldexpf,
  # To seed random ops.
  getentropy,
  # To read a Program's file.
  close, lseek, open, pread,
  # The compiler calls this to multiply with a check for overflow.
  __multi3,
  # The linker defines these.
  __indirect_function_table, __stack_pointer,
]
