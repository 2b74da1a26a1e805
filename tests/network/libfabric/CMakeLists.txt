# The parts of the network's tests that call libfabric themselves.

find_library(FABRIC_LIBRARY fabric)
if(FABRIC_INCLUDE_DIR AND FABRIC_LIBRARY)
    add_executable(stranger stranger.c)
    target_include_directories(stranger PRIVATE ../../support)
    target_link_libraries(stranger PRIVATE mpi_abi m ${FABRIC_LIBRARY})

    add_library(strict_fabric SHARED strict.c)
    target_compile_definitions(strict_fabric PRIVATE REAL_LIBRARY="${FABRIC_LIBRARY}")
    target_link_libraries(strict_fabric PRIVATE ${CMAKE_DL_LIBS})

    set_target_properties(stranger PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    set_target_properties(strict_fabric PROPERTIES
        OUTPUT_NAME fabric SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/strict)
    add_dependencies(tests_network stranger strict_fabric)
endif()
