# The programs hold parts of the libraries that they are built with, and the wheel carries whole ones.
# netc_install_notices(ARGUMENTS OF install...) installs those libraries' licences, as Debian and Ubuntu keep them.
function(netc_install_notices)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-packages --list libraries OUTPUT_VARIABLE packages)
  separate_arguments(packages UNIX_COMMAND "${packages}")
  foreach(package ${packages})
    install(FILES /usr/share/doc/${package}/copyright RENAME ${package}.txt OPTIONAL ${ARGN})
  endforeach()
  # They refer to these texts.
  foreach(licence Apache-2.0 GPL-2 LGPL-2.1 MPL-2.0)
    install(FILES /usr/share/common-licenses/${licence} OPTIONAL ${ARGN})
  endforeach()
endfunction()
