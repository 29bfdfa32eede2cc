description: The iOS simulator on Apple silicon, iOS 14 or later
extends: macos-arm64
os: ios
simulator: true
min_os: "14.0"
xcode_min_os: "15.0"
triple: arm64-apple-ios$min_os-simulator
toolchain_variables:
  zig: {target: aarch64-ios.$min_os-simulator}
