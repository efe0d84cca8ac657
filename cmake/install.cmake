# What `cmake --install` and CPack take, and the part of the component "python" that python/ does not add.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS netc netrun)
install(TARGETS netc netrun DESTINATION netc/bin COMPONENT python EXCLUDE_FROM_ALL)

set_target_properties(netc_shared PROPERTIES EXPORT_NAME netc)
set_target_properties(netc_for_opencv PROPERTIES EXPORT_NAME dnn)
install(TARGETS netc_shared netc_for_opencv EXPORT netc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${private_libraries} TYPE LIB)
install(DIRECTORY include/netc TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/netc)
install(EXPORT netc NAMESPACE netc:: FILE netcConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(netcConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/netcConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/netc.pc.in netc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/netc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The programs write their own manual pages and completions, so these cannot fall behind.
set(help ${PROJECT_BINARY_DIR}/help)
file(MAKE_DIRECTORY ${help}/man1)
foreach(program netc netrun)
  add_custom_command(OUTPUT ${help}/${program} ${help}/_${program} DEPENDS ${program} WORKING_DIRECTORY ${help}
    COMMAND ${program} --man-pages=man1
    COMMAND ${program} --completion=bash > ${program}
    COMMAND ${program} --completion=zsh > _${program})
  add_custom_target(${program}_help ALL DEPENDS ${help}/${program})
  install(FILES ${help}/${program} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${help}/_${program} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endforeach()
install(DIRECTORY ${help}/man1 TYPE MAN)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)

include(cmake/notices.cmake)
netc_install_notices(DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses)
netc_install_notices(DESTINATION netc/licenses COMPONENT python EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The netc maintainers")
set(CPACK_PACKAGE_DESCRIPTION "The programs netc and netrun, and the library for C++ and C with its headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "graphviz, opencl-icd")
include(CPack)
