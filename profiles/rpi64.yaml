description: Raspberry Pi 3 to 5 and Zero 2 with 64-bit Pi OS
extends: linux-arm64
cpu: cortex-a53
