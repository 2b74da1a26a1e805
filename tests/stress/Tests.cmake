# More short runs of the random programs, each with a seed of its own.

file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/random/*.c)
target_sources(stress_random_programs PRIVATE ${sources})
target_compile_options(stress_random_programs PRIVATE -O1)
add_dependencies(threaded_tests stress_random_programs)

function(add_stress_run name labels launch arguments)
    separate_arguments(launch)
    separate_arguments(arguments)
    add_test(NAME stress/random_programs@${name}
        COMMAND mpiexec ${launch} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:stress_random_programs> ${arguments})
    describe_test(stress/random_programs@${name} "${labels}")
endfunction()

set(fabric "-x DUNLIN_TRANSPORT=fabric -x FI_PROVIDER=tcp -x FI_TCP_IFACE=lo")
add_stress_run(threads threads "-n 2" "--seed 2 --threads 3 --rounds 3 --largest 256")
add_stress_run(fabric-threads threads "-n 3 ${fabric}" "--seed 3 --threads 2 --rounds 2 --largest 256")
add_stress_run(small-budget "" "-n 3 -x DUNLIN_UNEXPECTED_MIB=1" "--seed 4 --rounds 4")
add_stress_run(absences threads "-n 2" "--seed 9 --absences 30 --rounds 3 --largest 512")
add_stress_run(fabric-absences threads "-n 2 ${fabric}" "--seed 10 --absences 30 --rounds 2 --largest 512")
# A run has one ending, so these have nothing else.
foreach(seed RANGE 11 18)
    add_stress_run(ending-${seed} "" "-n 3" "--seed ${seed} --rounds 0 --largest 1024")
endforeach()
if(NOT DUNLIN_SANITIZE)
    add_stress_run(1 "" "-n 1" "--seed 7")
    add_stress_run(5 "" "-n 5" "--seed 8")
    add_stress_run(fabric fabric "-n 4 ${fabric}" "--seed 5")
    add_stress_run(many-ranks "" "-n 19" "--seed 6 --rounds 3 --largest 256")
endif()
