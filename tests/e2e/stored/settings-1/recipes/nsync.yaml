extends: nsync
when:
  - if: {os: linux}
    build: {flags: [-fno-omit-frame-pointer]}
