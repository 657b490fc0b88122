# `cmake --install` and the Debian package. Qt comes from the distribution, and the environment's libraries are copied
# to lib/itsrec, which is only in the RPATH of our programs.
set(programs itsrec)
if(ITSREC_WINDOW)
  list(APPEND programs itsrec-workbench)
  install(FILES resources/itsrec-workbench.desktop DESTINATION share/applications)
  install(FILES resources/icons/app.svg DESTINATION share/icons/hicolor/scalable/apps RENAME itsrec-workbench.svg)
endif()
install(FILES README.md CHANGELOG.md NOTICE.md DESTINATION share/doc/itsrec-workbench)
install(DIRECTORY docs experiments DESTINATION share/doc/itsrec-workbench)

list(TRANSFORM programs PREPEND "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/")
# install(TARGETS) would pad the built programs' RPATH with empty entries, which denote the current directory.
install(PROGRAMS ${programs} DESTINATION bin)
install(CODE "set(programs [[${programs}]])\nset(library_directory [[${ITSREC_LIBRARY_DIR}]])")
install(SCRIPT cmake/InstallEnvironment.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME itsrec-workbench)
set(CPACK_PACKAGE_CONTACT "The ITS-Rec Workbench project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Train and compare next-item recommenders that use item text")
set(CPACK_PACKAGE_DESCRIPTION "A desktop workbench and a command line for text ablations of ITS-Rec and its baselines.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-inter)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), ca-certificates, libxlsxwriter4, libqt6widgets6 (>= 6.4), libqt6svg6, \
libqt6printsupport6, libqcustomplot2.1-qt6, qt6-qpa-plugins")
include(CPack)
