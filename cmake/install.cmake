# The command, the headers, the library, and what find_package(lanewise) reads.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(NOT TBB_FOUND)
  # A downloaded oneTBB is installed beside the library.
  set_target_properties(lanewise_cli PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
endif()
install(TARGETS lanewise_cli)
install(TARGETS lanewise EXPORT lanewise INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lanewise TYPE INCLUDE)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lanewise)
set(version_file ${PROJECT_BINARY_DIR}/lanewise-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(EXPORT lanewise NAMESPACE lanewise:: FILE lanewise-targets.cmake DESTINATION ${config_folder})
install(FILES cmake/lanewise-config.cmake ${version_file} DESTINATION ${config_folder})

install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# The command writes these itself.
function(lanewise_install_printed folder name)
  set(file ${PROJECT_BINARY_DIR}/printed/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/printed)
  add_custom_command(OUTPUT ${file} COMMAND lanewise_cli ${ARGN} >${file} DEPENDS lanewise_cli)
  set_property(TARGET lanewise_printed APPEND PROPERTY SOURCES ${file})
  install(FILES ${file} DESTINATION ${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_target(lanewise_printed ALL)
  lanewise_install_printed(${CMAKE_INSTALL_MANDIR}/man1 lanewise.1 manual)
  lanewise_install_printed(${CMAKE_INSTALL_DATADIR}/bash-completion/completions lanewise completions bash)
  lanewise_install_printed(${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _lanewise completions zsh)
  lanewise_install_printed(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d lanewise.fish completions fish)
endif()
