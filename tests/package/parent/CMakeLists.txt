# A project that adds divgroup as a subdirectory, and has tests of its own turned on.
cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX)
include(CTest)

add_subdirectory(../../.. divgroup)
add_executable(group_corpus ../../../examples/cpp/group_corpus.cpp)
target_link_libraries(group_corpus PRIVATE divgroup::divgroup)
