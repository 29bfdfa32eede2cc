# What all targets share.
abstract: true
toolchain: zig
instruction_sets:
  base: []
library:
  prefix: lib
  suffix: .a
imports: [free, malloc, memcmp, memcpy, memmove, memset, strcmp, strlen]
