# The manual pages, and the installed copy of the docs and the examples.

set(MANUAL_DIR share/man/man1)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${MANUAL_DIR})

# Joins what bin/COMMAND --help prints with launcher/manual/TEXT.man. Further arguments are targets to build first.
function(add_manual_page command text)
    if(CMAKE_CROSSCOMPILING OR DUNLIN_SANITIZE)
        return()
    endif()
    set(page ${PROJECT_BINARY_DIR}/${MANUAL_DIR}/${command}.1)
    set(folder ${PROJECT_SOURCE_DIR}/launcher/manual)
    set(inputs ${folder}/write_page.py ${PROJECT_BINARY_DIR}/bin/${command} ${folder}/${text}.man)
    add_custom_command(OUTPUT ${page}
        COMMAND ${Python3_EXECUTABLE} -B ${inputs} ${PROJECT_VERSION} ${page}
        DEPENDS ${inputs} ${ARGN} COMMENT "Writing the manual page of ${command}" VERBATIM)
    add_custom_target(manual_${command} ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION ${MANUAL_DIR})
endfunction()

install(FILES README.md LICENSE DESTINATION share/doc/dunlin)
install(DIRECTORY docs examples DESTINATION share/doc/dunlin REGEX "/(bin|obj)$|\\.class$" EXCLUDE)
