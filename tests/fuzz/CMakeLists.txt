if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "DIVGROUP_FUZZ needs Clang, which has libFuzzer: set CXX=clang++")
endif()

target_compile_options(divgroup_objects PRIVATE -fsanitize=fuzzer-no-link)

foreach(parser counts grouping text_vectors binary_vectors npy)
  add_executable(fuzz_${parser} ${parser}.cpp checks.cpp ../support/files.cpp)
  target_include_directories(fuzz_${parser} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz_${parser} PRIVATE divgroup_objects)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  list(APPEND fuzzers fuzz_${parser})
endforeach()
add_custom_target(fuzzers DEPENDS ${fuzzers})
