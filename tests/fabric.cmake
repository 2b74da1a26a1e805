# Runs the C tests of MPI's own calls once more, with all their traffic through libfabric.

# One skipped test stands for these, and for those with a layout of machines.
if(NOT FABRIC_INCLUDE_DIR)
    add_test(NAME network/all COMMAND sh -c "echo 'Install libfabric-dev, and build again.'; exit 77")
    describe_test(network/all fabric)
endif()

function(add_fabric_test source target rank_counts labels)
    cmake_path(GET source PARENT_PATH area)
    list(REMOVE_ITEM rank_counts 1)
    second_run_ranks(${source} fabric "${rank_counts}" ranks)
    if(DUNLIN_SANITIZE OR NOT FABRIC_INCLUDE_DIR OR NOT ranks
       OR NOT area IN_LIST core_areas OR "large" IN_LIST labels)
        return()
    endif()
    string(REGEX REPLACE "\\.c$" "@fabric" name ${source})
    add_test(NAME ${name} COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n ${ranks} $<TARGET_FILE:${target}>)
    describe_test(${name} fabric)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "DUNLIN_TRANSPORT=fabric;${loopback}")
endfunction()
