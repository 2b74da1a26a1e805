# The parts of the network's tests that call libfabric themselves.

find_library(FABRIC_LIBRARY fabric)
if(FABRIC_INCLUDE_DIR AND FABRIC_LIBRARY)
    add_executable(stranger stranger.c)
    target_include_directories(stranger PRIVATE ../../support)
    target_link_libraries(stranger PRIVATE mpi_abi m ${FABRIC_LIBRARY})
    set_target_properties(stranger PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(tests_network stranger)

    foreach(name strict disguise)
        add_library(${name}_fabric SHARED ${name}.c)
        target_compile_definitions(${name}_fabric PRIVATE REAL_LIBRARY="${FABRIC_LIBRARY}")
        target_link_libraries(${name}_fabric PRIVATE ${CMAKE_DL_LIBS})
        set_target_properties(${name}_fabric PROPERTIES
            OUTPUT_NAME fabric SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
        add_dependencies(tests_network ${name}_fabric)
    endforeach()
endif()
