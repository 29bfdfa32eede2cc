description: Windows 10 or later on Arm, for MSVC's linker
extends: base
os: windows
arch: arm64
cpu: generic
format: coff
min_os: "10.0"
triple: aarch64-pc-windows-msvc
toolchain_variables:
  zig: {target: aarch64-windows-gnu}
library:
  prefix: ""
  suffix: .lib
system_libraries: [kernel32]
imports: [
  AcquireSRWLockExclusive, CloseHandle, CreateThread, InitializeConditionVariable,
  InitializeSRWLock, ReleaseSRWLockExclusive, SleepConditionVariableSRW, SwitchToThread,
  WaitForSingleObject, WakeAllConditionVariable, WakeConditionVariable, _hypot, _hypotf,
  # The compiler calls this for a frame of more than a page.
  __chkstk,
]
