# What the toolchains with a GNU-style assembler share.
abstract: true
object_suffix: .o

model_code:
  runtime_flags: [-std=c++17, -fno-exceptions, -fno-rtti, -fno-threadsafe-statics]

when:
  - if: {format: elf}
    model_data:
      source: |
        .section .rodata.$symbol, "a", %progbits
        .globl $symbol
        .hidden $symbol
        .type $symbol, %object
        .balign 64
        $symbol:
        .incbin "$data"
        .size $symbol, . - $symbol
        .section .note.GNU-stack, "", %progbits

  - if: {format: macho}
    model_data:
      source: |
        .section __TEXT,__const
        .globl _$symbol
        .private_extern _$symbol
        .balign 64
        _$symbol:
        .incbin "$data"
        .subsections_via_symbols
