# Microsoft's compiler, from the newest Visual Studio that has the tools for the target.
homepage: https://visualstudio.microsoft.com/visual-cpp-build-tools/
license: LicenseRef-Microsoft-Visual-Studio
serves: {os: windows, arch: [x86_64, arm64]}

find:
  program_files: {variable: ProgramFiles(x86)}
  vswhere:
    what: Visual Studio's vswhere
    program: [$program_files/Microsoft Visual Studio/Installer/vswhere, vswhere]
    hint: >-
      on Windows: winget install Microsoft.VisualStudio.2022.BuildTools --override
      "--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended
      --add $component"; on any other machine, use --toolchain zig
  visual_studio:
    what: a Visual Studio with the C++ tools for $arch
    variable: VSINSTALLDIR # a developer prompt sets it
    command: $vswhere -latest -products * -requires $component -property installationPath -utf8
    hint: in the Visual Studio Installer, add the component $component
  vcvarsall:
    what: the environment for $host_and_target
    batch_file: $visual_studio/VC/Auxiliary/Build/vcvarsall.bat $host_and_target
    keep: [PATH, INCLUDE, LIB]
    hint: in the Visual Studio Installer, add the component $component and a Windows SDK
  cl:
    what: cl for $host_and_target
    program: cl
    hint: in the Visual Studio Installer, add the component $component
  lib:
    what: lib for $host_and_target
    program: lib
    hint: in the Visual Studio Installer, add the component $component

program:
  name: $cl
  version_command: $program

variables:
  component: Microsoft.VisualStudio.Component.VC.Tools.x86.x64
  host_and_target: amd64
  machine: X64
  target_flags: []
  code_flags:
    - /nologo
    - /O2
    - /Gy
    - /Gw
    - /GS-
    - /fp:precise
    - /utf-8
    - /Zc:inline
    - /DNDEBUG
    - /DNOMINMAX
    - /D_CRT_SECURE_NO_WARNINGS
    # The objects name no C library and record none, so that one archive serves /MD, /MT and Debug.
    - /MT
    - /Zl
  dialect_flags: [/Zc:preprocessor] # the old one cannot count a macro's arguments
  source_flags: [$flags, /D$defines, /I$include_paths]
  all_flags: [$target_flags, $code_flags, $dialect_flags, $source_flags]
  linker: []

commands:
  compile_c: $program $all_flags /std:c11 /c /Tc$inputs /Fo$output
  compile_cxx: $program $all_flags /c /Tp$inputs /Fo$output
  archive: $lib /NOLOGO /OUT:$output $inputs
  link_c: >-
    $program /nologo $target_flags $linker $inputs /Fe$output /link libcmt.lib $system_libraries.lib
  link_cxx: >-
    $program /nologo $target_flags $linker $inputs /Fe$output
    /link libcmt.lib libcpmt.lib $system_libraries.lib
  link_shared: >-
    $program /nologo $target_flags $linker $inputs /Fe$output
    /link /DLL /MACHINE:$machine /DEF:$exports_file libcmt.lib $system_libraries.lib
  import_library: $lib /NOLOGO /MACHINE:$machine /DEF:$inputs /OUT:$output
object_suffix: .obj

# Microsoft's linker has no partial link, so forge chooses the objects and renames their symbols. With
# no `model_data`, it also writes the object that holds the Program.
model_code:
  part_suffix: .obj
  runtime_flags:
    - /std:c++17
    - /permissive-
    - /GR-
    - /Zc:threadSafeInit-
    - /D_HAS_EXCEPTIONS=0
    - /D_USE_STD_VECTOR_ALGORITHMS=0 # they are in the C++ library
    - /D_ALLOW_MSC_VER_MISMATCH
    - /D_ALLOW_ITERATOR_DEBUG_LEVEL_MISMATCH
    - /D_ALLOW_RUNTIME_LIBRARY_MISMATCH
  user_cxx_flags: [/Zc:threadSafeInit] # as their author expects
  instruction_sets:
    avx2: !replace [/arch:AVX2]
    avx512: !replace [/arch:AVX512]
    # cl takes any intrinsic without a flag.
    avx512_vnni: !replace [/arch:AVX512]
    fp16: !replace []
    dotprod: !replace []
    i8mm: !replace []
  stages:
    - name: compile the API of
      output: $name.obj
      command: $program $all_flags /std:c11 /c /Tc$entry /Fo$output
    - name: prefix the symbols of
      output: code.lib
      command: $forge prefix-symbols ${name}_ $output $inputs $parts

cmake:
  c: $program $target_flags
  cxx: $program $target_flags
  ar: $lib
  recipe_flags: [$code_flags]
  variables:
    CMAKE_SYSTEM_NAME: Windows
    CMAKE_SYSTEM_PROCESSOR: AMD64

# What the compiler and the C library's headers refer to by themselves.
imports: [
  __ImageBase, __favor, __isa_available, _fltused,
  _dclass, _dsign, _dtest, _fdclass, _fdsign, _fdtest, _copysign, _copysignf, fabs, fabsf,
]

when:
  - if: {arch: arm64}
    variables:
      component: Microsoft.VisualStudio.Component.VC.Tools.ARM64
      host_and_target: amd64_arm64
      machine: ARM64
      # Since 17.14, atomics would be calls into the C library. An older cl warns, and goes on.
      dialect_flags: [/forceInterlockedFunctions-]
    cmake: {variables: {CMAKE_SYSTEM_PROCESSOR: ARM64}}
  - if: {host_arch: arm64, arch: arm64}
    variables: {host_and_target: arm64}
  - if: {host_arch: arm64, arch: x86_64}
    variables: {host_and_target: arm64_amd64}

  - if: {debug_info: true}
    variables: {code_flags: [/Z7]} # inside the objects, so that there is no .pdb to ship
