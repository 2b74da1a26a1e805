# The compiler wrappers, the other names of the commands, and the pkg-config files.
# None of them holds the prefix: each finds it from its own place.

list(JOIN SANITIZER_FLAGS " " WRAPPER_FLAGS)

# LIBRARIES are linked before the C library, and OPTIONS go to the compiler.
function(add_wrapper WRAPPER_NAME WRAPPER_VARIABLE WRAPPER_COMPILER)
    cmake_parse_arguments(WRAPPER "" "" "LIBRARIES;OPTIONS" ${ARGN})
    list(APPEND WRAPPER_LIBRARIES mpi_abi)
    list(JOIN WRAPPER_LIBRARIES " " WRAPPER_LIBRARIES)
    list(JOIN WRAPPER_OPTIONS " " WRAPPER_OPTIONS)
    configure_file(${PROJECT_SOURCE_DIR}/launcher/wrappers/mpicc.in ${PROJECT_BINARY_DIR}/bin/${WRAPPER_NAME} @ONLY)
    install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${WRAPPER_NAME} DESTINATION bin)
    add_manual_page(${WRAPPER_NAME} mpicc)
endfunction()

function(add_other_names directory original)
    foreach(name IN LISTS ARGN)
        file(CREATE_LINK ${original} ${PROJECT_BINARY_DIR}/${directory}/${name} SYMBOLIC)
        install(FILES ${PROJECT_BINARY_DIR}/${directory}/${name} DESTINATION ${directory})
        if(directory STREQUAL bin AND TARGET manual_${original})
            add_other_names(${MANUAL_DIR} ${original}.1 ${name}.1)
        endif()
    endforeach()
endfunction()

add_wrapper(mpicc DUNLIN_CC cc)
add_wrapper(mpicxx DUNLIN_CXX c++)
add_other_names(bin mpicxx mpic++)
add_manual_page(mpiexec mpiexec mpiexec)
add_other_names(bin mpiexec mpirun)

configure_file(launcher/wrappers/dunlin.pc.in lib/pkgconfig/dunlin.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/dunlin.pc DESTINATION lib/pkgconfig)
add_other_names(lib/pkgconfig dunlin.pc mpi.pc mpi-c.pc mpi-cxx.pc)
