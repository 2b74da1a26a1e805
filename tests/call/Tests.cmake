# The library hides its parsers. They call no MPI function, so their test compiles them in.
set(parsers bytes.c catalogue.c codec.c cover.c directory.c failure.c geometry.c header.c part.c schema.c)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/call/)
target_sources(call_parsers_survive_bad_bytes PRIVATE ${parsers})
target_include_directories(call_parsers_survive_bad_bytes PRIVATE ${PROJECT_SOURCE_DIR}/call)

if(NOT DUNLIN_SANITIZE)
    foreach(module languages fortran_and_python)
        add_test(NAME call/${module} COMMAND ${Python3_EXECUTABLE} -B -m unittest --verbose ${module})
        describe_test(call/${module} call)
        set_tests_properties(call/${module} PROPERTIES TIMEOUT ${large_time_limit} ENVIRONMENT
            "BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_LIST_DIR}:${CMAKE_CURRENT_SOURCE_DIR}/support")
        # A build that treats warnings as errors, as CI's does, never skips.
        if(DUNLIN_WERROR)
            set_tests_properties(call/${module} PROPERTIES FAIL_REGULAR_EXPRESSION skipped)
        else()
            set_tests_properties(call/${module} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")
        endif()
    endforeach()
endif()
