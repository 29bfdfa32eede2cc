threads: none
files: read
lacks_setjmp: true
packages: [npm]
runners: [node]
