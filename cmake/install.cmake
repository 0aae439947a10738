# What `cmake --install` copies: the program, the library, its headers and the CMake package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Paths relative to the file itself hold in the build folder, in a prefix that is moved, and in the
# Python package. The folders of dependencies outside the system's follow them.
function(divgroup_find_libraries_in target)
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "${ARGN}" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endfunction()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
divgroup_find_libraries_in(divgroup_cli $ORIGIN $ORIGIN/${bin_to_lib})
divgroup_find_libraries_in(divgroup)

install(TARGETS divgroup_cli)
install(TARGETS divgroup EXPORT divgroup INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/divgroup TYPE INCLUDE)
if(TARGET divgroup_cuda)
  # In a Python environment, NVIDIA's packages for CUDA 13 and 12 put cuBLAS in these folders.
  divgroup_find_libraries_in(divgroup_cuda $ORIGIN/../nvidia/cu13/lib $ORIGIN/../nvidia/cublas/lib
    ${DIVGROUP_CUBLAS_FOLDER})
  install(TARGETS divgroup_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

# Consumers need no other package, so the exported target is the whole configuration.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/divgroup)
install(EXPORT divgroup NAMESPACE divgroup:: FILE divgroupConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(package/divgroupConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/divgroupConfigVersion.cmake DESTINATION ${package_folder})
