cmake_minimum_required(VERSION 3.22)
project(group_corpus LANGUAGES CXX)

find_package(divgroup 0.1 REQUIRED)
add_executable(group_corpus group_corpus.cpp)
target_link_libraries(group_corpus PRIVATE divgroup::divgroup)
