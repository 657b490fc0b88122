file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(itsrec ${sources})
target_link_libraries(itsrec PRIVATE itsrec_runner itsrec_report CLI11::CLI11)
target_precompile_headers(itsrec REUSE_FROM precompiled_core)

if(ITSREC_WINDOW)
  add_executable(itsrec-workbench workbench/main.cpp)
  target_link_libraries(itsrec-workbench PRIVATE itsrec_ui)
  add_dependencies(itsrec-workbench itsrec) # It trains in processes of the command line.
endif()
