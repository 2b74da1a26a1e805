# Turns the tables in api/ into include/mpi.h and GENERATED_SOURCES, the entry points of the standard ABI.
# This happens while configuring, so that editors and linters find the files before anything is built.
# The generator rewrites only what changed.

set(GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)

file(GLOB_RECURSE generator_inputs CONFIGURE_DEPENDS api/*)
list(FILTER generator_inputs EXCLUDE REGEX "__pycache__|\\.md$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generator_inputs})

execute_process(COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/api/generate.py ${GENERATED_DIR}
                RESULT_VARIABLE status)
if(NOT status EQUAL 0)
    message(FATAL_ERROR "api/generate.py failed")
endif()

# A file whose chapter was renamed or removed may still lie there.
file(GLOB chapters api/*.api)
list(TRANSFORM chapters REPLACE "^.*/(.*)\\.api$" "${GENERATED_DIR}/standard/\\1.c")
file(GLOB GENERATED_SOURCES ${chapters})

configure_file(${GENERATED_DIR}/include/mpi.h include/mpi.h COPYONLY)
configure_file(api/mpi-ext.h include/mpi-ext.h COPYONLY)
install(FILES ${PROJECT_BINARY_DIR}/include/mpi.h api/mpi-ext.h DESTINATION include)
