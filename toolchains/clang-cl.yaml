# Clang with MSVC's command line. On Windows it takes Visual Studio's headers and libraries. Elsewhere
# the sysroot must hold a copy of them, laid out for /winsysroot.
extends: msvc
homepage: https://clang.llvm.org
license: Apache-2.0 WITH LLVM-exception

program:
  version_command: $program --version

variables:
  releases: [22, 21, 20, 19, 18, 17, 16, 15, 14]
  llvm_folder: x64
  target_flags: [--target=$triple, "/clang:$cpu_flag", "/clang:$profile_flags"]
  cpu_flag: -mcpu=$cpu
  code_flags: [/Brepro, /clang:-ffp-contract=off, /clang:-ffile-prefix-map=$home=forge]
  dialect_flags: !replace []
  linker: [-fuse-ld=lld]

commands:
  list_include_paths: $program $target_flags $code_flags /E -v $inputs

model_code:
  instruction_sets:
    avx512_vnni: !replace [/arch:AVX512, /clang:-mavx512vnni]
    fp16: !replace [/clang:-march=armv8.2-a+fp16]
    dotprod: !replace [/clang:-march=armv8.2-a+dotprod]
    i8mm: !replace [/clang:-march=armv8.2-a+dotprod+i8mm]

when:
  - if: {arch: x86_64}
    variables: {cpu_flag: -march=$cpu}
  - if: {host_arch: arm64}
    variables: {llvm_folder: ARM64}

  - if: {host_os: windows}
    find:
      cl:
        what: clang-cl
        variable: FORGE_CLANG_CL
        program: !replace [clang-cl, $visual_studio/VC/Tools/Llvm/$llvm_folder/bin/clang-cl]
        hint: >-
          in the Visual Studio Installer, add the component
          Microsoft.VisualStudio.Component.VC.Llvm.Clang

  - if: {host_os: [linux, macos]}
    variables: {target_flags: [/winsysroot$windows_sdk]}
    find: !replace
      cl:
        what: clang-cl
        variable: FORGE_CLANG_CL
        program: [clang-cl, clang-cl-$releases]
        hint: "on Debian: sudo apt-get install clang-tools lld llvm; or set FORGE_CLANG_CL to its path"
      lib: {command: $cl /clang:-print-prog-name=llvm-lib}
      windows_sdk:
        what: MSVC's headers and the Windows SDK
        folder: $sysroot
        hint: pass --sysroot, with a folder that holds VC/Tools/MSVC and Windows Kits/10

  - if: {debug_info: true}
    variables:
      code_flags:
        - /clang:-fno-omit-frame-pointer
        - /clang:-fdebug-compilation-dir=.
        - /clang:-gno-codeview-command-line
