# GCC and its binutils, native or cross.
extends: base
homepage: https://gcc.gnu.org
license: GPL-3.0-or-later WITH GCC-exception-3.1
serves: {format: elf}

find:
  gcc:
    what: $gnu_triple-gcc
    variable: FORGE_GCC
    program: [$gnu_triple-gcc, $native_name]
    hint: "on Debian: sudo apt-get install $debian_package; or set FORGE_GCC to its path"
  ar: {command: $gcc -print-prog-name=ar}
  objcopy: {command: $gcc -print-prog-name=objcopy}

program:
  name: $gcc
  version_command: $program --version

variables:
  gnu_triple: $triple
  native_name: []
  debian_package: g++-$gnu_triple
  cpu_flags: [-mcpu=$cpu]
  target_flags: [$cpu_flags, --sysroot=$sysroot, $profile_flags]
  code_flags:
    - -O2
    - -fvect-cost-model=cheap # or -O2 vectorises only loops that leave no remainder
    - -DNDEBUG
    - -U_FORTIFY_SOURCE
    - -ffp-contract=off
    - -fno-math-errno
    - -fno-stack-protector
    - -fvisibility=hidden
    - -ffunction-sections
    - -fdata-sections
    - -ffile-prefix-map=$home=forge
  source_flags: [$flags, -D$defines, -I$include_paths]
  strip_flags: [--strip-unneeded]

commands:
  compile_c: $program $target_flags $code_flags $source_flags -c $inputs -o $output
  compile_cxx: $program $target_flags $code_flags $source_flags -c $inputs -o $output
  list_include_paths: $program $target_flags $code_flags -E -v $inputs
  archive: $ar qcsD $output $inputs
  link_c: $program $target_flags $profile_link_flags $inputs -l$system_libraries -o $output
  link_cxx: $program $target_flags $profile_link_flags $inputs -lstdc++ -l$system_libraries -o $output
  link_shared: $program $target_flags $profile_link_flags $shared_link -o $output

# A partial link keeps what the entry file reaches. It dissolves the groups of inline functions, which
# an app's linker would otherwise swap for another library's.
model_code:
  part_suffix: .o
  runtime_flags: [-fno-gnu-unique, -Wno-psabi]
  instruction_sets: # or GCC warns that the profile's CPU lacks them
    fp16: [-mcpu=cortex-a75]
    dotprod: [-mcpu=cortex-a75]
    i8mm: [-mcpu=cortex-a75]
  stages:
    - name: link the code of
      output: linked.o
      command: >-
        $program $target_flags $code_flags $source_flags -r -nostdlib
        -Wl,--gc-sections,--gc-keep-exported,--force-group-allocation $entry $inputs -o $output
    - name: hide the insides of
      output: $name.o
      command: $objcopy $strip_flags --wildcard --keep-global-symbol=${name}_* $inputs $output

cmake:
  c: $program $target_flags
  cxx: $program $target_flags
  asm: $program $target_flags
  ar: $ar
  ranlib: $ar sD
  recipe_flags: [$code_flags, -ffile-prefix-map=$work_folder=.]
  variables: {CMAKE_CXX_STANDARD_LIBRARIES: -lstdc++ -lm}

model_data:
  command: $program $target_flags -c $inputs -o $output

when:
  - if: {arch: x86_64}
    variables: {cpu_flags: !replace [-march=$cpu], debian_package: g++-x86-64-linux-gnu}
  - if: {arch: arm64}
    variables: {cpu_flags: [-mno-outline-atomics]} # they would be imports
  - if: {arch: arm}
    variables: {gnu_triple: arm-linux-gnueabihf, cpu_flags: [-marm, -mfpu=auto]}

  - if: {host_os: linux, host_arch: x86_64, arch: x86_64}
    variables: {native_name: gcc, debian_package: g++}
  - if: {host_os: linux, host_arch: arm64, arch: arm64}
    variables: {native_name: gcc, debian_package: g++}
  - if: {host_os: linux, host_arch: arm, arch: arm}
    variables: {native_name: gcc, debian_package: g++}

  - if: {libc: musl} # the machine's own GCC would build for glibc
    variables: {native_name: !replace []}
  - if: {libc: musl, arch: arm}
    variables: {gnu_triple: arm-linux-$abi}

  - if: {debug_info: true}
    variables:
      code_flags:
        - -g
        - -gno-record-gcc-switches
        - -fno-omit-frame-pointer
        - -fdebug-prefix-map=$work_folder=.
      strip_flags: [--keep-section=.debug_*, --keep-section=.rel*.debug_*]
    environment: {PWD: $work_folder} # or GCC records the folder with its links resolved
