# find_package(Torch) requires the CUDA toolkit for a CUDA build, although this project compiles no GPU code.
# libtorch.so loads the CUDA backend, if there is one, so the linker must keep it even though no symbol refers to it.
find_library(TORCH_LIBRARY torch REQUIRED)
find_path(TORCH_INCLUDE_DIR ATen/ATen.h REQUIRED)
add_library(torch INTERFACE IMPORTED)
target_include_directories(torch INTERFACE "${TORCH_INCLUDE_DIR}" "${TORCH_INCLUDE_DIR}/torch/csrc/api/include")
target_link_libraries(torch INTERFACE "-Wl,--push-state,--no-as-needed,-ltorch,--pop-state" -ltorch_cpu -lc10)

find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_package(Arrow REQUIRED)
find_package(Parquet REQUIRED)
find_package(simdjson REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LibXml2 2.14 REQUIRED)
# The flags from pkg-config are unnecessary, and invalid if the path contains a space.
set_target_properties(LibXml2::LibXml2 PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${LIBXML2_INCLUDE_DIR}" INTERFACE_COMPILE_OPTIONS "")
find_package(ICU REQUIRED COMPONENTS uc)
find_package(CURL 7.84 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(SQLite3 3.51.3 REQUIRED) # Older versions can corrupt a write-ahead log.
find_package(SQLiteCpp REQUIRED)
find_package(CLI11 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XLSXWRITER_LIBRARY xlsxwriter REQUIRED)

if(ITSREC_WINDOW)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport Test)
  find_package(QCustomPlotQt6 REQUIRED)
endif()

# LibTorch requires the libstdc++ and OpenMP runtime of its own directory. An RPATH, unlike a RUNPATH, also applies to
# the dependencies of system libraries, so a library that exists in both directories, such as zlib, is loaded only once.
# ICU is the exception: Qt loads the system's version. Its symbols are versioned, so the linker's warning is harmless.
cmake_path(GET TORCH_LIBRARY PARENT_PATH ITSREC_LIBRARY_DIR)
link_directories("${ITSREC_LIBRARY_DIR}")
add_link_options(LINKER:--disable-new-dtags)
