# Each harness is a test that runs its seeds. With DUNLIN_FUZZ, which ./run sets, it is a fuzzer instead.

add_custom_target(tests_fuzz)
add_dependencies(tests tests_fuzz)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/provider)
add_compile_options(-fPIC) # the engine's variables must not be copied
if(NOT DUNLIN_FUZZ)
    add_compile_options(-O0)
endif()

add_library(fuzz_harness OBJECT harnesses/harness.c)
target_compile_definitions(fuzz_harness PRIVATE $<$<BOOL:${DUNLIN_FUZZ}>:WITH_LIBFUZZER>)

# add_harness(NAME [LIBRARY]...)
function(add_harness name)
    add_executable(fuzz_${name} harnesses/${name}.c)
    set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_harness ${ARGN} dunlin internal)
    add_dependencies(tests_fuzz fuzz_${name})
    if(DUNLIN_FUZZ)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_test(NAME fuzz/${name} COMMAND fuzz_${name})
        describe_test(fuzz/${name} "")
    endif()
endfunction()

# harnesses/launcher.c stands in for the parts that are left out.
set(fuzzed_sources ${launcher_sources})
list(FILTER fuzzed_sources EXCLUDE REGEX "/(main|start|shell|signals|failure|hosts|host_list)\\.c$")
add_library(fuzz_launcher STATIC harnesses/launcher.c ${fuzzed_sources})
target_include_directories(fuzz_launcher PUBLIC ${PROJECT_SOURCE_DIR}/launcher)
target_link_libraries(fuzz_launcher PRIVATE internal)
add_dependencies(fuzz_launcher dunlin)

add_harness(agent_tunnel fuzz_launcher)
add_harness(hostfiles fuzz_launcher)
add_harness(pmi_server fuzz_launcher)
add_harness(pmi_client)
add_harness(port_names)
add_harness(deadlock_messages mpi_abi)
add_harness(rma_commands mpi_abi)
add_harness(calls dunlin_call)
target_include_directories(fuzz_calls PRIVATE ${PROJECT_SOURCE_DIR}/call)

# The engine finds this library loaded, and so opens no other.
if(FABRIC_INCLUDE_DIR)
    add_library(fuzz_provider SHARED harnesses/provider.c)
    set_target_properties(fuzz_provider PROPERTIES OUTPUT_NAME fabric SOVERSION 1)
    target_include_directories(fuzz_provider SYSTEM PRIVATE ${FABRIC_INCLUDE_DIR})
    add_harness(packets fuzz_provider mpi_abi)
endif()
