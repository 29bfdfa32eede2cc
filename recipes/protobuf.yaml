version: 3.21.12
license: BSD-3-Clause
license_files: [LICENSE]

source:
  url:
    - https://github.com/protocolbuffers/protobuf/archive/refs/tags/v3.21.12.tar.gz
    - https://snapshot.debian.org/file/7aec582dff3ab784ca7d2a2c99e59c64e8866fb5 # a copy that is never packed anew
  sha256: 930c2c3b5ecc6c9c12615cf5ad93f1cd6e12d0aba862b572e076259970ac3a53
  file_names: [protobuf-3.21.12.tar.gz, protobuf_3.21.12.orig.tar.gz]

build:
  flags: [-std=c++17, -w]

library:
  name: protobuf-lite
  sources: [$root/$lite.cc]

# What the graphdef-loader puts in a model's library: the reader of the wire format alone. The
# stand-in headers take out its logging, which would bring the C++ library along.
embedded:
  sources: [$root/io/coded_stream.cc]
  include_paths: [forge/quiet]

tools:
  protoc:
    # It runs for a moment, and compiles far faster without optimisation.
    flags: [-O0, -fno-sanitize=undefined]
    sources:
      - $root/$reflection.cc
      - $root/compiler/$compiler.cc
      - $root/compiler/cpp/$cpp.cc
      - $root/compiler/csharp/csharp_$csharp.cc
      - $root/compiler/java/$java.cc
      - $root/compiler/objectivec/objectivec_$objectivec.cc
      - $root/compiler/$scripts.cc

exports:
  include_paths: [src]

when:
  - if: {os: linux}
    exports:
      system_libraries: [pthread]

variables:
  root: src/google/protobuf
  lite:
    [any_lite, arena, arenastring, arenaz_sampler, extension_set, generated_enum_util,
     generated_message_tctable_lite, generated_message_util, implicit_weak_message,
     inlined_string_field, io/coded_stream, io/io_win32, io/strtod, io/zero_copy_stream,
     io/zero_copy_stream_impl, io/zero_copy_stream_impl_lite, map, message_lite, parse_context,
     repeated_field, repeated_ptr_field, stubs/bytestream, stubs/common, stubs/int128, stubs/status,
     stubs/statusor, stubs/stringpiece, stubs/stringprintf, stubs/structurally_valid, stubs/strutil,
     stubs/time, wire_format_lite]
  reflection:
    [any, descriptor, descriptor.pb, descriptor_database, dynamic_message, extension_set_heavy,
     generated_message_bases, generated_message_reflection, generated_message_tctable_full,
     io/printer, io/tokenizer, map_field, message, reflection_ops, stubs/substitute, text_format,
     unknown_field_set, wire_format]
  compiler:
    [code_generator, command_line_interface, importer, main, parser, plugin, plugin.pb, subprocess,
     zip_writer]
  cpp:
    [enum, enum_field, extension, field, file, generator, helpers, map_field, message,
     message_field, padding_optimizer, parse_function_generator, primitive_field, service,
     string_field]
  csharp:
    [doc_comment, enum, enum_field, field_base, generator, helpers, map_field, message,
     message_field, primitive_field, reflection_class, repeated_enum_field, repeated_message_field,
     repeated_primitive_field, source_generator_base, wrapper_field]
  java:
    [context, doc_comment, enum, enum_field, enum_field_lite, enum_lite, extension, extension_lite,
     field, file, generator, generator_factory, helpers, kotlin_generator, map_field,
     map_field_lite, message, message_builder, message_builder_lite, message_field,
     message_field_lite, message_lite, name_resolver, primitive_field, primitive_field_lite,
     service, shared_code_generator, string_field, string_field_lite]
  objectivec:
    [enum, enum_field, extension, field, file, generator, helpers, map_field, message,
     message_field, oneof, primitive_field]
  scripts:
    [php/php_generator, python/generator, python/helpers, python/pyi_generator, ruby/ruby_generator]
