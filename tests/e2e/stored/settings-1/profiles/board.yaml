description: A board with a Cortex-A76
extends: rpi64
cpu: cortex-a76
min_os: "2.31"
flags: [-DON_BOARD]
imports: [getauxval]
