# Builds some tests again with the mpi.h of each other ABI, and runs them as foreign/ABI/NAME. Those in abi/ are
# only for these ABIs. The rest are chosen so that every kind of value that differs is converted in both directions.

file(GLOB foreign_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS foreign/abi/*.c)
list(APPEND foreign_tests
    coll/neighbors_exchange_in_order.c
    comm/topologies_know_their_neighbors.c
    datatype/decoding_returns_arguments.c
    abi/errors_reach_the_handler_of_their_scope.c
    abi/ignored_arguments_are_not_used.c
    abi/long_arrays_of_handles_are_translated.c
    abi/profiler_sees_only_the_users_calls.c
    io/representations_convert.c
    object/attributes_run_their_callbacks.c
    op/float16_types_reduce_in_every_call.c
    p2p/busy_peers_keep_special_values.c
    p2p/generalized_requests_call_back.c
    p2p/requests_complete_in_every_way.c
    rma/windows_describe_themselves.c
    tools/each_handle_counts_on_its_own.c)

add_custom_target(tests_foreign)
add_dependencies(tests tests_foreign)
add_dependencies(tests_foreign mpiexec mpi_cxx)

foreach(abi mpich openmpi)
    foreach(source IN LISTS foreign_tests)
        cmake_path(GET source STEM name)
        set(target foreign_${abi}_${name})
        add_executable(${target} ${source})
        set_target_properties(${target} PROPERTIES
            OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/foreign/${abi}
            LINK_DEPENDS_NO_SHARED ON SKIP_BUILD_RPATH ON)
        target_include_directories(${target} PRIVATE support)
        target_compile_options(${target} PRIVATE -O0)
        target_link_libraries(${target} PRIVATE mpi_${abi} m -pthread ${CMAKE_DL_LIBS})
        add_dependencies(tests_foreign ${target})

        read_marker(${source} ranks rank_counts)
        list(GET rank_counts -1 ranks)
        add_test(NAME foreign/${abi}/${name} COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n ${ranks} $<TARGET_FILE:${target}>)
        describe_test(foreign/${abi}/${name} "")
    endforeach()
endforeach()

# So that the benchmarks keep compiling.
file(GLOB benchmarks CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/cases/*.c ${PROJECT_SOURCE_DIR}/bench/interfaces/*.c)
add_library(foreign_benchmark OBJECT ${benchmarks} ${PROJECT_SOURCE_DIR}/bench/float16.c)
target_link_libraries(foreign_benchmark PRIVATE mpi_abi)
add_dependencies(tests_foreign foreign_benchmark)
