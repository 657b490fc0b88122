# Built on demand: cmake --build build --target gemm_bench
add_executable(gemm_bench EXCLUDE_FROM_ALL gemm.cpp)
target_link_libraries(gemm_bench PRIVATE itsrec_ops torch ${CMAKE_DL_LIBS})
target_precompile_headers(gemm_bench REUSE_FROM precompiled_torch)
