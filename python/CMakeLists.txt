find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
divgroup_require(Python_FOUND "Python 3.10 or later, with its headers" python3-dev)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The extension sees only the public API. It uses the stable ABI from Python 3.12 on.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bindings/*.cpp)
nanobind_add_module(divgroup_python STABLE_ABI NB_DOMAIN divgroup NB_SUPPRESS_WARNINGS ${sources})
get_target_property(nanobind_library divgroup_python LINK_LIBRARIES)
target_compile_options(${nanobind_library} PRIVATE -Wno-shadow)
set_target_properties(divgroup_python PROPERTIES OUTPUT_NAME _core)
target_link_libraries(divgroup_python PRIVATE divgroup)
divgroup_find_libraries_in(divgroup_python $ORIGIN)

set(stub ${PROJECT_BINARY_DIR}/_core.pyi)
# The generator takes a name that ends in an underscore, such as lambda_, to be private.
nanobind_add_stub(divgroup_python_stub MODULE _core OUTPUT ${stub} INCLUDE_PRIVATE
  PYTHON_PATH $<TARGET_FILE_DIR:divgroup_python> DEPENDS divgroup_python)

# The other side of bench/python_call.py.
add_executable(divgroup_bench_call EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/python_call.cpp)
target_link_libraries(divgroup_bench_call PRIVATE divgroup)

# `cmake --install BUILD --component python --prefix SITE_PACKAGES` lays the package out as pip does.
set(component COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY divgroup DESTINATION . ${component} PATTERN __pycache__ EXCLUDE
  PATTERN _core.pyi EXCLUDE)
install(FILES ${stub} DESTINATION divgroup ${component})
install(FILES _divgroup_command.py DESTINATION . ${component})
install(TARGETS divgroup_python divgroup_cli DESTINATION divgroup ${component})
install(TARGETS divgroup LIBRARY DESTINATION divgroup ${component} NAMELINK_SKIP)
if(TARGET divgroup_cuda)
  install(TARGETS divgroup_cuda DESTINATION divgroup ${component})
endif()
