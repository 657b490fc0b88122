find_package(Qt6 REQUIRED COMPONENTS Network)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp support/*.h)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC ITSREC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC itsrec_runner itsrec_report Qt6::Test Qt6::Network
  PRIVATE Parquet::parquet_shared LibArchive::LibArchive "${XLSXWRITER_LIBRARY}")
target_compile_definitions(test_support PRIVATE QT_NO_KEYWORDS) # Arrow has a member called `signals`.
target_precompile_headers(test_support PRIVATE <QtTest> ../cmake/precompiled_core.h)

# One executable for each directory, and one CTest entry for each suite: NAME_test.cpp defines the suite NAME.
function(itsrec_tests directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(${directory}_tests ${sources})
  target_include_directories(${directory}_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/moc")
  target_link_libraries(${directory}_tests PRIVATE test_support ${ARGN})
  target_compile_options(${directory}_tests PRIVATE -O0) # They only call optimised code, and so compile in half the time.
  foreach(source IN LISTS sources)
    if(source MATCHES "([a-z_]+)_test\\.cpp$")
      # Not AUTOMOC, which passes the include path: moc would then parse LibTorch and Qt again for each suite.
      set(moc_file "${CMAKE_CURRENT_BINARY_DIR}/moc/${CMAKE_MATCH_1}_test.moc")
      add_custom_command(OUTPUT "${moc_file}" COMMAND Qt6::moc -i -o "${moc_file}" "${source}" DEPENDS "${source}" VERBATIM)
      target_sources(${directory}_tests PRIVATE "${moc_file}")
      add_test(NAME ${CMAKE_MATCH_1} COMMAND ${directory}_tests ${CMAKE_MATCH_1})
      # Both timeouts exceed timeoutMs (10 minutes), so that a wait that hangs fails first and names its condition.
      set_tests_properties(${CMAKE_MATCH_1} PROPERTIES TIMEOUT 3600
        ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QTEST_DISABLE_STACK_DUMP=1;QTEST_FUNCTION_TIMEOUT=1800000"
        SKIP_REGULAR_EXPRESSION "Totals: [0-9]+ passed, 0 failed, [1-9][0-9]* skipped")
    endif()
  endforeach()
endfunction()

# Links only if no object of these libraries, used or not, refers to LibTorch.
file(CONFIGURE OUTPUT link_without_libtorch.cpp CONTENT "int main() {}\n")
add_executable(link_without_libtorch "${CMAKE_CURRENT_BINARY_DIR}/link_without_libtorch.cpp")
target_link_libraries(link_without_libtorch PRIVATE itsrec_report)
set_target_properties(link_without_libtorch PROPERTIES LINK_LIBRARY_OVERRIDE
  "WHOLE_ARCHIVE;itsrec_report;itsrec_store;itsrec_experiment;itsrec_eval")

itsrec_tests(core SQLiteCpp)
target_precompile_headers(core_tests PRIVATE <QtTest> ../cmake/precompiled_core.h)
add_dependencies(core_tests itsrec flock_faults)

# The file_lock suite loads this library with LD_PRELOAD, also into a shell that has no sanitizer runtime.
add_library(flock_faults MODULE preload/flock_faults.cpp)
set_target_properties(flock_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_compile_options(flock_faults PRIVATE -fno-sanitize=all)
target_link_options(flock_faults PRIVATE -fno-sanitize=all LINKER:--as-needed)

itsrec_tests(torch torch)
target_compile_definitions(torch_tests PRIVATE QT_NO_KEYWORDS) # LibTorch has members called `slots`.

itsrec_tests(window itsrec_ui)
target_precompile_headers(window_tests PRIVATE <QtTest> ../cmake/precompiled_qt.h)
add_dependencies(window_tests itsrec)

# Programs that drive the window as the tests do. They are built on demand.
foreach(entry window_bench:bench/window.cpp screenshots:screenshots/screenshots.cpp)
  string(REPLACE ":" ";" entry ${entry})
  list(POP_FRONT entry name)
  add_executable(${name} EXCLUDE_FROM_ALL ${entry} window/window_driver.cpp)
  target_link_libraries(${name} PRIVATE test_support itsrec_ui)
  target_compile_options(${name} PRIVATE -O0)
  target_precompile_headers(${name} REUSE_FROM window_tests)
  add_dependencies(${name} itsrec)
endforeach()

add_subdirectory(bench)
