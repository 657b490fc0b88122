set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# One translation unit per target: template instantiation dominates the compile time, and would repeat in every file.
# File-local names must therefore be unique within a target.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_compile_options(-fopenmp -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
                    -Wnon-virtual-dtor -Woverloaded-virtual -Wno-missing-field-initializers)
add_compile_options(-fno-math-errno -fno-trapping-math) # errno and traps are unused, and prevent vectorisation.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # GCC bug 105329: false positives inside std::string.
endif()
if(ITSREC_WERROR)
  add_compile_options(-Werror)
endif()
add_link_options(-fopenmp)

# itsrec_precompiled(NAME HEADER LIBRARY...) precompiles HEADER once, for reuse by several targets.
function(itsrec_precompiled name header)
  file(CONFIGURE OUTPUT "${name}.cpp" CONTENT "")
  add_library(${name} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_precompile_headers(${name} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/${header}")
endfunction()

# itsrec_library(DIRECTORY PRECOMPILED name [PUBLIC library...] [PRIVATE library...]) defines the static library
# itsrec_NAME from every source file under DIRECTORY, whose last component is NAME.
function(itsrec_library directory)
  cmake_parse_arguments(arg "" "PRECOMPILED" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${directory}/*.cpp" "${directory}/*.h")
  cmake_path(GET directory FILENAME name)
  add_library(itsrec_${name} STATIC ${sources})
  target_link_libraries(itsrec_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_precompile_headers(itsrec_${name} REUSE_FROM ${arg_PRECOMPILED})
endfunction()

# itsrec_embed(TARGET NAME FILE): `#include "NAME.inc"` expands to the contents of FILE as a string literal.
function(itsrec_embed target name file)
  set(path "${PROJECT_SOURCE_DIR}/${file}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" content)
  file(CONFIGURE OUTPUT "embedded/${name}.inc" CONTENT "R\"embedded(@content@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
endfunction()
