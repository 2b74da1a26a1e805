# Runs the C tests of MPI's own calls once more, under --profile and --trace: a tool must not change what a program does.

set(profile_folder ${CMAKE_CURRENT_BINARY_DIR}/profiles)
file(MAKE_DIRECTORY ${profile_folder})

function(add_profile_test source target rank_counts labels)
    cmake_path(GET source PARENT_PATH area)
    second_run_ranks(${source} profile "${rank_counts}" ranks)
    if(DUNLIN_SANITIZE OR NOT ranks OR NOT area IN_LIST core_areas OR "large" IN_LIST labels)
        return()
    endif()
    string(REGEX REPLACE "\\.c$" "@profile" name ${source})
    add_test(NAME ${name} COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n ${ranks}
        --profile ${profile_folder}/${target}.json --trace ${profile_folder}/${target}.trace.json $<TARGET_FILE:${target}>)
    describe_test(${name} profile)
endfunction()
