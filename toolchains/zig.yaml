# zig as a C and C++ cross-compiler: Clang, with the C headers of every target.
extends: base
version: 0.15.2
homepage: https://ziglang.org
license: MIT
has_no_sdk: true

program:
  name: zig
  variable: FORGE_ZIG
  version_command: $program version

environment:
  ZIG_GLOBAL_CACHE_DIR: $home/zig-cache # the C libraries that it builds when it first links
  ZIG_LOCAL_CACHE_DIR: zig-cache # forge keeps the objects itself, so this goes with the work folder

variables:
  target: $triple # as zig spells it
  # `zig cc` knows the target's headers. `zig clang` is plain Clang.
  front_end: [-target, $target, -mcpu=$cpu_identifier, -fvisibility=hidden]
  back_end: [--target=$triple, $cpu_flag]
  cpu_flag: -mcpu=$cpu
  debug_flags: [-g0] # or zig adds debug information
  code_flags:
    - -O2 # or zig adds sanitisers
    - $debug_flags
    - -DNDEBUG
    - -ffp-contract=off
    - -fno-math-errno
    - -fno-stack-protector
    - -U_FORTIFY_SOURCE
    - -D_FORTIFY_SOURCE=0 # or Apple's headers have C call checks that abort
    - -ffile-prefix-map=$home=forge
    - $profile_flags
  source_flags: [$flags, -D$defines, -I$include_paths]
  # A depfile turns off zig's own cache, which misreads a path with a dollar sign in it.
  uncached: [-MMD, -MF, $output.d]
  strip_flag: [-s]
  # What a CMake project expects of a compiler, where zig or `front_end` says otherwise.
  usual_defaults: [-fvisibility=default, -fno-sanitize=undefined, -Wno-date-time]
  as_c: []
  as_cxx: []
  archive_format: gnu
  static_target: [-target, $arch-linux-musl]
  # Beside the program in zig's own releases, and below the prefix where a package manager put it.
  zig_lib: [$program_folder/lib, $program_folder/../lib/zig]

commands:
  compile_c: $program cc $front_end $code_flags $source_flags $uncached $as_c -c $inputs -o $output
  compile_cxx: $program c++ $front_end $code_flags $source_flags $uncached $as_cxx -c $inputs -o $output
  archive: $program ar --format=$archive_format qcsD $output $inputs
  link_c: $program cc $front_end -O2 -s $inputs -l$system_libraries -o $output
  link_cxx: $program c++ $front_end -O2 -s $inputs -l$system_libraries -o $output

# The parts are bitcode. Linking it as "builtin" keeps only what the entry file reaches, and makes
# all of that local. It is merged first, as the result would otherwise depend on the parts' order.
# Both stages need `zig clang`: `zig cc` would cache its output without looking at the bitcode.
model_code:
  # What -emit-llvm stands for. With a depfile, zig loses the output of that flag itself.
  part_flags: [-Xclang, -emit-llvm-bc, -Xclang, -emit-llvm-uselists]
  part_suffix: .bc
  instruction_sets:
    avx512: [-mevex512] # zig turns off every feature that is not named, even the 512-bit registers
    avx512_vnni: [-mevex512]
    # It takes -march for the name of a CPU.
    fp16: !replace [-mcpu=$cpu_identifier+fullfp16]
    dotprod: !replace [-mcpu=$cpu_identifier+dotprod]
    i8mm: !replace [-mcpu=$cpu_identifier+dotprod+i8mm]
  stages:
    - name: merge the code of
      output: merged.bc
      command: >-
        $program clang $back_end $profile_flags -emit-llvm -c $empty_file -Wno-override-module
        [-Xclang -mlink-bitcode-file -Xclang $inputs] -o $output
    - name: generate the code of
      output: $name.o
      command: >-
        $program clang $back_end $code_flags $source_flags -nostdinc -I$zig_lib/include
        -c $entry -Xclang -mlink-builtin-bitcode -Xclang $inputs -o $output

# A launcher preprocesses each source first, and -Xclang would make that step write bitcode too.
with_launcher:
  environment:
    ZIG_LOCAL_CACHE_DIR: $work_folder/zig-cache # sccache tries the compiler out in another folder
  variables:
    uncached: !replace []
    # distcc sends the source preprocessed. zig drops its own target from such a file, unless it is
    # told the language.
    as_c: [-x, c]
    as_cxx: [-x, c++]
  model_code:
    part_flags: !replace [-emit-llvm]

model_data:
  command: $program clang $back_end -Qunused-arguments -c $inputs -o $output

cmake:
  c: $program cc $front_end $profile_flags $usual_defaults
  cxx: $program c++ $front_end $profile_flags $usual_defaults
  asm: $program cc $front_end $profile_flags $usual_defaults
  ar: $program ar --format=$archive_format
  ranlib: $program ranlib
  # With -s, zig would build each C library twice: for the recipes, and for the app.
  recipe_flags: [$code_flags, -fvisibility=hidden, -ffile-prefix-map=$work_folder=.]
  environment: {ZIG_LOCAL_CACHE_DIR: $cache_folder/zig-cache} # the scripts may be run in any folder
  variables: {CMAKE_C_FLAGS_RELEASE_INIT: -g0, CMAKE_CXX_FLAGS_RELEASE_INIT: -g0}

when:
  - if: {arch: x86_64}
    variables: {cpu_flag: -march=$cpu}

  - if: {os: linux}
    variables: {target: $triple$glibc_suffix} # zig has one musl, and takes no version for it

  - if: {os: [android, linux], arch: arm64}
    variables:
      back_end: [-mno-outline-atomics] # they would be imports

  # Each takes the oldest core, so that zig builds one C library for all that share the architecture.
  - if: {arch: arm64}
    variables:
      static_target: !replace [-target, aarch64-linux-musl]
  - if: {arch: arm}
    variables:
      static_target: !replace [-target, arm-linux-musleabihf, -mcpu=arm1176jzf_s]

  - if: {os: windows, arch: arm64}
    variables: {machine: arm64, link_machine: arm64}
  - if: {os: windows, arch: x86_64}
    variables: {machine: "i386:x86-64", link_machine: x64}
    model_code:
      # Or Eigen takes Clang for an old MinGW GCC, and its work-around does not compile for AVX-512.
      runtime_flags: [-U__GXX_ABI_VERSION, -D__GXX_ABI_VERSION=1004]
  # MSVC's flavour makes each string and floating-point constant a global symbol. MinGW's writes code
  # with the same ABI, and keeps them local.
  - if: {os: windows}
    variables:
      back_end: !replace [--target=$target, $cpu_flag]
      code_flags:
        - -fno-auto-import # or data is reached through global .refptr symbols
        # Or a sine and a cosine become one call of sincos, which only MinGW's library has.
        - -fno-builtin-sin
        - -fno-builtin-sinf

  - if: {os: [ios, maccatalyst, tvos, visionos, watchos]}
    variables:
      # zig has no headers for these. Those for macOS serve.
      front_end: [-idirafter$zig_lib/libc/include/any-macos-any]
      sdk: $apple_sdk.sdk # CMake goes by its name
      usual_defaults: [-L$cmake_folder/$sdk/usr/lib]
    # A CMake project also links programs, for which zig builds libc++ against those headers.
    cmake:
      paths:
        headers: $zig_lib/libc/include/any-macos-any
        stub: $zig_lib/libc/darwin/libSystem.tbd
      libsystem: {from: $stub, to: $sdk/usr/lib/libSystem.tbd}
      files:
        libc.txt: |
          include_dir=$headers
          sys_include_dir=$headers
          crt_dir=
          msvc_lib_dir=
          kernel32_lib_dir=
          gcc_dir=
      environment: {ZIG_LIBC: $cmake_folder/libc.txt}
      variables: {CMAKE_OSX_SYSROOT: $cmake_folder/$sdk}

  - if: {format: elf}
    commands:
      link_shared: $program cc $front_end -O2 $strip_flag $shared_link -o $output
    harness:
      compile: $program cc $static_target -O2 -g0 $source_flags $uncached -c $inputs -o $output
      link: $program cc $static_target -O2 -s $inputs -o $output

  # zig has no C library for Android. zig/bionic/ has headers for the types and constants in which
  # Bionic differs from musl, and stubs of its libraries. Only those of musl's headers are taken that
  # were compared with Bionic's, so a file that needs another does not compile.
  - if: {os: android}
    system_files:
      folder: bionic
      borrow_from: [$zig_headers/$zig_arch-linux-musl, $zig_headers/generic-musl]
      borrow: [
        alloca.h, byteswap.h, ctype.h, endian.h, errno.h, fcntl.h, features.h, inttypes.h, limits.h,
        locale.h, malloc.h, math.h, memory.h, stdint.h, stdio.h, stdlib.h, string.h, strings.h, time.h,
        wchar.h, wctype.h, sys/mman.h, sys/select.h, sys/stat.h, sys/syscall.h, sys/time.h,
        sys/types.h, bits/alltypes.h, bits/errno.h, bits/fcntl.h, bits/limits.h, bits/mman.h,
        bits/syscall.h,
      ]
      # zig links these into whatever CMake builds.
      empty: [lib/crtbegin_dynamic.o, lib/crtbegin_so.o, lib/crtend_android.o, lib/crtend_so.o, lib/libdl.so]
    variables:
      zig_headers: $zig_lib/libc/include
      zig_arch: aarch64
      kernel_arch: $zig_arch
      target: $zig_arch-linux-android.$min_os
      bare_target: $zig_arch-linux-none # for which zig looks for no C library
      front_end:
        - -idirafter$system_files/include
        - -idirafter$system_files/borrowed
        - -idirafter$zig_headers/$kernel_arch-linux-any
        - -idirafter$zig_headers/any-linux-any
    commands:
      link_shared: >-
        $program cc -target $bare_target -mcpu=$cpu_identifier -nostdlib -O2 $strip_flag
        $shared_contents $system_files/lib/libm.so $system_files/lib/libc.so -o $output
    cmake:
      files:
        libc.txt: |
          include_dir=$system_files/include
          sys_include_dir=$system_files/borrowed
          crt_dir=$system_files/lib
          msvc_lib_dir=
          kernel32_lib_dir=
          gcc_dir=
      environment: {ZIG_LIBC: $cmake_folder/libc.txt}
      variables:
        CMAKE_C_LINK_FLAGS: '"$system_files/lib/start.c"'
        CMAKE_CXX_LINK_FLAGS: '"$system_files/lib/start.c"'
  - if: {os: android, arch: arm64}
    variables:
      front_end: [-Xarch_host, -mno-outline-atomics] # zig would keep the bare flag from Clang
  - if: {os: android, arch: x86_64}
    variables: {zig_arch: x86_64, kernel_arch: x86}
  - if: {os: android, arch: arm}
    variables:
      zig_arch: arm
      target: arm-linux-androideabi.$min_os
      bare_target: arm-linux-eabi
      # For this ABI zig turns VFPv2 off, and NEON would go with it.
      front_end: [-Xclang, -target-feature, -Xclang, +vfp2]
      static_target: !replace [-target, arm-linux-musleabi]

  - if: {format: macho}
    variables: {archive_format: darwin} # aligns members to 8 bytes, as Apple's linker demands
    commands:
      link_shared: >-
        $program build-lib -dynamic -target $target -fno-compiler-rt -fno-ubsan-rt -dead_strip
        -install_name @rpath/$file_name -headerpad_max_install_names -L$library_paths
        [--force_undefined _$exports] -fstrip $inputs -femit-bin=$output
    harness:
      link: >-
        $program build-exe -target $target -fstrip -fno-compiler-rt -fno-ubsan-rt -L$library_paths
        $inputs -femit-bin=$output

  - if: {format: coff}
    variables:
      archive_format: coff
      back_end: [-mno-incremental-linker-compatible] # no time stamp
    cmake: {rc: $program rc}
    commands:
      import_library: $program dlltool -m $machine -d $inputs -l $output
      link_shared: >-
        $program lld-link -dll -noentry -nodefaultlib -noimplib -Brepro -machine:$link_machine
        -def:$exports_file $inputs -out:$output
      link_shared_with_mingw: >-
        $program cc $front_end -O2 $strip_flag -shared $exports_file $inputs -l$system_libraries -o $output
    model_data:
      source: |
        .section .rdata, "dr"
        .globl $symbol
        .balign 64
        $symbol:
        .incbin "$data"
    harness:
      link: $program lld-link -entry:start -subsystem:console -nodefaultlib $inputs -out:$output

  - if: {format: wasm}
    wasm_module:
      # The runtime needs half of that stack at most.
      link: >-
        $program cc $front_end -O2 $strip_flag -mexec-model=reactor -Wl,-z,stack-size=1048576
        $inputs -l$system_libraries -o $output
      licenses:
        LICENSE-cloudlibc: $zig_lib/libc/wasi/libc-bottom-half/cloudlibc/LICENSE
        LICENSE-musl: $zig_lib/libc/wasi/libc-top-half/musl/COPYRIGHT
        LICENSE-wasi-libc: $zig_lib/libc/wasi/LICENSE
        LICENSE-wasi-libc-MIT: $zig_lib/libc/wasi/LICENSE-MIT
        LICENSE-zig: $program_folder/LICENSE
    model_data:
      source: |
        .section .rodata.$symbol, "", @
        .globl $symbol
        .hidden $symbol
        .balign 64
        $symbol:
        .incbin "$data"
        .size $symbol, . - $symbol

  - if: {debug_info: true}
    variables:
      strip_flag: !replace []
      debug_flags: !replace
        - -g
        - -fno-omit-frame-pointer
        - -fdebug-compilation-dir=.
        - -ffile-prefix-map=$zig_lib=zig/lib
  - if: {debug_info: true, format: coff}
    variables:
      debug_flags: [-gcodeview, -gno-codeview-command-line]

  # zig's makers publish each release both as a Python wheel and on their own site.
  - if: {host_os: linux, host_arch: x86_64}
    downloads:
      - pip: ziglang==0.15.2
        file_names: [ziglang-0.15.2-py3-none-manylinux_2_12_x86_64.manylinux2010_x86_64.musllinux_1_1_x86_64.whl]
        sha256: 806316453d1ede7174ed3fefb8e5348154629089c3bb5fe812dfd0e172fac130
        folder: ziglang
      - url: https://ziglang.org/download/0.15.2/zig-x86_64-linux-0.15.2.tar.xz
        sha256: 02aa270f183da276e5b5920b1dac44a63f1a49e55050ebde3aecc9eb82f93239
  - if: {host_os: linux, host_arch: arm64}
    downloads:
      - pip: ziglang==0.15.2
        file_names: [ziglang-0.15.2-py3-none-manylinux_2_17_aarch64.manylinux2014_aarch64.musllinux_1_1_aarch64.whl]
        sha256: edc0aa60ec964a4cf462d40f68d7de242ddf37fd9a80f2afaee6397059463230
        folder: ziglang
      - url: https://ziglang.org/download/0.15.2/zig-aarch64-linux-0.15.2.tar.xz
        sha256: 958ed7d1e00d0ea76590d27666efbf7a932281b3d7ba0c6b01b0ff26498f667f
  - if: {host_os: linux, host_arch: arm}
    downloads:
      - pip: ziglang==0.15.2
        file_names: [ziglang-0.15.2-py3-none-manylinux_2_17_armv7l.manylinux2014_armv7l.musllinux_1_1_armv7l.whl]
        sha256: ad43a4692311512ab55cc918596c814ff44fb811b1299fa9a57cc4e2bf315c6b
        folder: ziglang
  - if: {host_os: macos, host_arch: x86_64}
    downloads:
      - pip: ziglang==0.15.2
        file_names: [ziglang-0.15.2-py3-none-macosx_12_0_x86_64.whl]
        sha256: 47af4f85e3e59bd672126cc026d3a01b516cad24b9a9ea075abfe8532f4c6bc1
        folder: ziglang
      - url: https://ziglang.org/download/0.15.2/zig-x86_64-macos-0.15.2.tar.xz
        sha256: 375b6909fc1495d16fc2c7db9538f707456bfc3373b14ee83fdd3e22b3d43f7f
  - if: {host_os: macos, host_arch: arm64}
    downloads:
      - pip: ziglang==0.15.2
        file_names: [ziglang-0.15.2-py3-none-macosx_12_0_arm64.whl]
        sha256: acae2a9ce67ed249ad68d42c21bc73b5f9d51a33ba5ea42f609f78683e8d9bb7
        folder: ziglang
      - url: https://ziglang.org/download/0.15.2/zig-aarch64-macos-0.15.2.tar.xz
        sha256: 3cc2bab367e185cdfb27501c4b30b1b0653c28d9f73df8dc91488e66ece5fa6b
  - if: {host_os: windows, host_arch: x86_64}
    downloads:
      - pip: ziglang==0.15.2
        file_names: [ziglang-0.15.2-py3-none-win_amd64.whl]
        sha256: ca80dc9c70dbdfdd9ee51d000de3501a95d33d9782ab9ab9b56f700484ebcd83
        folder: ziglang
      - url: https://ziglang.org/download/0.15.2/zig-x86_64-windows-0.15.2.zip
        sha256: 3a0ed1e8799a2f8ce2a6e6290a9ff22e6906f8227865911fb7ddedc3cc14cb0c
  - if: {host_os: windows, host_arch: arm64}
    downloads:
      - pip: ziglang==0.15.2
        file_names: [ziglang-0.15.2-py3-none-win_arm64.whl]
        sha256: a81ebfc61e1b7aa43a33add23f93b98954d757434f894eb21bd40b176b6688aa
        folder: ziglang
      - url: https://ziglang.org/download/0.15.2/zig-aarch64-windows-0.15.2.zip
        sha256: b926465f8872bf983422257cd9ec248bb2b270996fbe8d57872cca13b56fc370
