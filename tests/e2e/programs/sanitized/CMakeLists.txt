# The project that `forge generate cmake --name every` wrote to LIBRARY, compiled with SANITIZERS at
# the level OPTIMISATION, and the programs that drive it.
cmake_minimum_required(VERSION 3.25)
project(sanitized LANGUAGES C CXX)

add_compile_options(-fsanitize=${SANITIZERS} -fno-sanitize-recover=all -gline-tables-only)
add_link_options(-fsanitize=${SANITIZERS})

add_subdirectory(${LIBRARY} every)
# After the library's own -O2, so that this one holds.
target_compile_options(every_code PRIVATE ${OPTIMISATION})

foreach(program IN ITEMS run_programs sessions)
  add_executable(${program} ../${program}.c ../eight_processors.c)
  target_compile_options(${program} PRIVATE -O1 -Wall -Wextra -Wpedantic -Werror)
  target_link_libraries(${program} PRIVATE every::every)
  target_link_options(${program} PRIVATE LINKER:--wrap=syscall)
endforeach()
