find_package(CLI11 2 QUIET)
divgroup_require(CLI11_FOUND "CLI11" libcli11-dev)

# The program sees only the public API.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_executable(divgroup_cli ${sources})
set_target_properties(divgroup_cli PROPERTIES OUTPUT_NAME divgroup)
target_link_libraries(divgroup_cli PRIVATE divgroup CLI11::CLI11 fmt::fmt)
target_compile_options(divgroup_cli PRIVATE $<$<CONFIG:Release>:-O1>)  # no hot code, many templates
