# The Android NDK, r23 or later. Its Clang knows its own sysroot.
extends: clang
homepage: https://developer.android.com/ndk
serves: !replace {os: android}

find: !replace
  user_folder: {variable: [LOCALAPPDATA, HOME]}
  android_sdk:
    variable: [ANDROID_HOME, ANDROID_SDK_ROOT]
    folder: $user_folder/$studio_sdk
  ndk:
    what: the Android NDK
    variable: [ANDROID_NDK_HOME, ANDROID_NDK_ROOT]
    folder: $android_sdk/ndk/*
    hint: 'sdkmanager --install "ndk;27.2.12479018", or set ANDROID_NDK_HOME to an NDK''s folder'
  clang:
    what: Clang in the NDK $ndk
    program: $ndk/toolchains/llvm/prebuilt/$host_tag/bin/clang
    hint: set ANDROID_NDK_HOME to an NDK for this machine, r23 or later
  ar:
    what: llvm-ar in the NDK $ndk
    program: $ndk/toolchains/llvm/prebuilt/$host_tag/bin/llvm-ar
    hint: set ANDROID_NDK_HOME to an NDK for this machine, r23 or later
  # An NDK that has dropped level 21 would still compile for it, and then fail to link.
  api_level:
    what: API level $min_os in the NDK $ndk
    folder: [$libraries/$min_os, $libraries/21]
    hint: pass --min-os 23, or another level that $libraries has; or set ANDROID_NDK_HOME to an older NDK

variables:
  libraries: $ndk/toolchains/llvm/prebuilt/$host_tag/sysroot/usr/lib/$sysroot_triple
  sysroot_triple: aarch64-linux-android
  host_tag: linux-x86_64
  studio_sdk: Android/Sdk # where Android Studio puts the SDK

when:
  - {if: {arch: arm}, variables: {sysroot_triple: arm-linux-androideabi}}
  - {if: {arch: riscv64}, variables: {sysroot_triple: riscv64-linux-android}}
  - {if: {arch: x86}, variables: {sysroot_triple: i686-linux-android}}
  - {if: {arch: x86_64}, variables: {sysroot_triple: x86_64-linux-android}}
  - if: {host_os: macos} # on Apple silicon too
    variables: {host_tag: darwin-x86_64, studio_sdk: Library/Android/sdk}
  - if: {host_os: windows}
    variables: {host_tag: windows-x86_64}
