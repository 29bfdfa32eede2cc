description: The machine that forge runs on
when:
  - {if: {host_os: linux, host_arch: x86_64}, extends: linux-x64}
  - {if: {host_os: linux, host_arch: arm64}, extends: linux-arm64}
  - {if: {host_os: linux, host_arch: arm}, extends: rpi}
  - {if: {host_os: macos, host_arch: arm64}, extends: macos-arm64}
  - {if: {host_os: macos, host_arch: x86_64}, extends: macos-x64}
  - {if: {host_os: windows, host_arch: arm64}, extends: win-arm64}
  - {if: {host_os: windows, host_arch: x86_64}, extends: win-x64}
