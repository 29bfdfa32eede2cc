description: The iOS simulator on an Intel Mac, iOS 13 or later
extends: macos-x64
os: ios
simulator: true
min_os: "13.0"
xcode_min_os: "15.0"
triple: x86_64-apple-ios$min_os-simulator
toolchain_variables:
  zig: {target: x86_64-ios.$min_os-simulator}
