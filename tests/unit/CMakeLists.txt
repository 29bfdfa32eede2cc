find_package(Catch2 2 REQUIRED)

add_library(forge_test_main STATIC main.cpp)
target_link_libraries(forge_test_main PUBLIC Catch2::Catch2)
# The tests' own code needs no speed, and compiles several times faster this way.
target_compile_options(forge_test_main PUBLIC -O0)

# One program for each folder of src/, from the folder of the same name here.
foreach(folder IN ITEMS support config runtime graph import compiler inspect verify builder
                        package driver)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_tests ${sources})
    compile_by_folder(${folder}_tests)
    target_include_directories(${folder}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(${folder}_tests PRIVATE FORGE_UNIT_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(${folder}_tests PRIVATE forge_${folder} forge_test_main)
    add_test(NAME ${folder} COMMAND ${folder}_tests)
  endif()
endforeach()

add_subdirectory(microkernels)
