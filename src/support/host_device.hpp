#pragma once

/// Marks a function that the CPU back ends and the CUDA kernels share, so that they compute the
/// same bits. That needs -ffp-contract=off and --fmad=false, which the build sets.
#ifdef __CUDACC__
#define DIVGROUP_HOST_DEVICE __host__ __device__
#else
#define DIVGROUP_HOST_DEVICE
#endif

/// Goes before such a template, if the host may also give it a function that only the host can run.
#ifdef __NVCC__
#define DIVGROUP_ANY_CALLBACK _Pragma("nv_exec_check_disable")
#else
#define DIVGROUP_ANY_CALLBACK
#endif
