find_package(CLI11 2 QUIET)
divgroup_require(CLI11_FOUND "CLI11" libcli11-dev)

# The program sees only the public API.
add_executable(divgroup_cli
  arguments.cpp
  console.cpp
  count.cpp
  devices.cpp
  encode.cpp
  eval.cpp
  group.cpp
  main.cpp
  order.cpp
  output.cpp
  select.cpp
  show.cpp
  sweep.cpp
)
set_target_properties(divgroup_cli PROPERTIES OUTPUT_NAME divgroup)
target_link_libraries(divgroup_cli PRIVATE divgroup CLI11::CLI11 fmt::fmt)
target_compile_options(divgroup_cli PRIVATE $<$<CONFIG:Release>:-O1>)  # no hot code, many templates
