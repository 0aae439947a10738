# kernels/CMakeLists.txt includes this, since CUDA is enabled only there.
add_executable(divgroup_gpu_bench
  ${CMAKE_CURRENT_LIST_DIR}/batches.cpp
  ${CMAKE_CURRENT_LIST_DIR}/orders.cpp ${CMAKE_CURRENT_LIST_DIR}/yardsticks.cu
  runtime/blas.cpp runtime/gpu.cpp runtime/pinned.cpp)
target_include_directories(divgroup_gpu_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(divgroup_gpu_bench PRIVATE divgroup_objects CUDA::cudart_static ${CMAKE_DL_LIBS})
set_target_properties(divgroup_gpu_bench PROPERTIES CUDA_STANDARD 20 BUILD_RPATH ${DIVGROUP_CUBLAS_FOLDER})
add_dependencies(divgroup_gpu_bench divgroup_cuda)
