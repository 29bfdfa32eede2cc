abstract: true
extends: base
os: linux
format: elf
min_os: "2.28"
flags: [-fPIC]
system_libraries: [m, pthread]
imports: [__errno_location, pthread_create, pthread_join, syscall]
