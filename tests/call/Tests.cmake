# The library hides its parsers and its geometry. They call no MPI function, so their tests compile them in.
set(parsers bytes.c catalogue.c codec.c cover.c directory.c failure.c geometry.c header.c part.c schema.c)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/call/)
add_library(call_parsers OBJECT EXCLUDE_FROM_ALL ${parsers})
target_include_directories(call_parsers PUBLIC ${PROJECT_SOURCE_DIR}/call)
target_link_libraries(call_parsers PRIVATE dunlin_call)
target_link_libraries(call_parsers_survive_bad_bytes PRIVATE call_parsers)
target_link_libraries(call_axes_meet_as_in_model PRIVATE call_parsers)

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
