# One real rank in a pretended world; world.h says how. A sanitizer's own memory would drown the figure.

if(FABRIC_INCLUDE_DIR AND NOT DUNLIN_SANITIZE)
    add_executable(large_world a_rank_stays_small.c absent_ranks.c launcher.c)
    set_target_properties(large_world PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_compile_options(large_world PRIVATE -Og -fPIC) # the engine's variables must not be copied
    target_include_directories(large_world PRIVATE ../../support ../../fuzz/harnesses)
    target_link_libraries(large_world PRIVATE fuzz_provider mpi_abi dunlin internal)
    add_dependencies(tests_comm large_world)
    foreach(ranks_per_node 1 128)
        add_test(NAME comm/large_world@${ranks_per_node} COMMAND large_world ${ranks_per_node})
        describe_test(comm/large_world@${ranks_per_node} "")
    endforeach()
endif()
