# The Fortran library of each ABI. All are C; only the standard ABI's modules need gfortran.

set(DUNLIN_GFORTRAN gfortran CACHE STRING "The gfortran that compiles the modules, and that mpifort runs")
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(generated ${GENERATED_DIR}/fortran)

execute_process(COMMAND ${Python3_EXECUTABLE} -B -m generator.fortran ${generated}
                WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/api COMMAND_ERROR_IS_FATAL ANY)

# These only convert arguments and call on, so more optimisation would buy little for its time.
set(generated_sources procedures.c large_procedures.c descriptor_procedures.c)
list(TRANSFORM generated_sources PREPEND ${generated}/)
set_source_files_properties(${generated_sources} PROPERTIES COMPILE_OPTIONS "-O1;-foptimize-sibling-calls;-g1")

file(GLOB array_sources CONFIGURE_DEPENDS arrays/*.c)
add_library(fortran_arrays OBJECT ${array_sources})
target_include_directories(fortran_arrays PRIVATE .)
target_link_libraries(fortran_arrays PRIVATE internal)
set_target_properties(fortran_arrays PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The calls of `library`, under the names that the linker script ABI.ld gives them.
function(add_fortran_library target abi library)
    file(GLOB call_sources CONFIGURE_DEPENDS calls/*.c)
    add_library(${target}_calls OBJECT ${call_sources} ${ARGN})
    add_library(${target} SHARED dialects/${abi}.c)
    foreach(part ${target} ${target}_calls)
        target_include_directories(${part} PRIVATE . ${generated} ${PROJECT_SOURCE_DIR}/src)
        target_compile_options(${part} PRIVATE ${FAST_COMPILE_FLAGS})
        target_link_libraries(${part} PRIVATE ${library})
    endforeach()
    # A linter need see the shared sources only once.
    string(COMPARE EQUAL ${abi} mpich is_linted)
    set_target_properties(${target}_calls PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS ${is_linted})

    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_libraries(${target} PRIVATE ${target}_calls fortran_arrays dunlin -pthread)
    target_link_options(${target} PRIVATE ${generated}/${abi}.ld LINKER:--version-script=${exports} ${FAST_LINK_FLAGS})
    set_target_properties(${target} PROPERTIES LINK_DEPENDS "${exports};${generated}/${abi}.ld" LINK_DEPENDS_NO_SHARED ON)
endfunction()

add_fortran_library(mpifort_mpich mpich mpi_mpich ${generated_sources})
set_target_properties(mpifort_mpich PROPERTIES OUTPUT_NAME mpifort SUFFIX .so.12)
place_in_abi_folder(mpifort_mpich mpich)
add_abi_alias(mpifort_mpich mpich libmpichfort.so.12)

add_fortran_library(mpifort_openmpi openmpi mpi_openmpi ${generated}/procedures.c)
set_target_properties(mpifort_openmpi PROPERTIES OUTPUT_NAME mpi_mpifh SUFFIX .so.40)
place_in_abi_folder(mpifort_openmpi openmpi)
target_compile_definitions(mpifort_openmpi_calls PRIVATE FORTRAN_C_HANDLES_ARE_ADDRESSES)
add_abi_alias(mpifort_openmpi openmpi
    libmpi_mpifh.so libmpi_usempi.so.40 libmpi_usempi_ignore_tkr.so.40 libmpi_usempif08.so.40)

find_program(GFORTRAN_PATH ${DUNLIN_GFORTRAN})
if(NOT GFORTRAN_PATH)
    message(STATUS "There is no ${DUNLIN_GFORTRAN}, so mpifort is not built")
    return()
endif()

add_fortran_library(mpifort_abi standard mpi_abi ${generated_sources})
set_target_properties(mpifort_abi PROPERTIES SOVERSION 1 INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS mpifort_abi DESTINATION lib)

set(include ${PROJECT_BINARY_DIR}/include)
file(GLOB pieces CONFIGURE_DEPENDS modules/*.inc ${generated}/*.inc)
set(module_flags -O2 -fPIC -Wall -Wextra -Wno-unused-parameter $<$<BOOL:${DUNLIN_WERROR}>:-Werror>)

# Each module uses only those before it.
foreach(module dunlin_mpi_types dunlin_mpi_callbacks mpi_f08 mpi)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/modules/${module}.f90)
    add_custom_command(OUTPUT ${module}.o
        COMMAND ${DUNLIN_GFORTRAN} ${module_flags} -I${generated} -c ${source}
        DEPENDS ${source} ${pieces} ${objects} COMMENT "Building Fortran module ${module}" COMMAND_EXPAND_LISTS)
    list(APPEND objects ${module}.o)
endforeach()
target_sources(mpifort_abi PRIVATE ${objects})

# A module file holds all that it uses, so programs need only these two.
add_custom_command(TARGET mpifort_abi POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy_if_different mpi.mod mpi_f08.mod ${include})

set(header_pieces ${generated}/integers.inc ${generated}/integer_handles.inc
    modules/sentinels.inc modules/older.inc modules/functions.inc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS modules/sentinels.inc modules/older.inc modules/functions.inc)
execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${header_pieces} OUTPUT_VARIABLE header
                WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT ${include}/mpif.h CONTENT "! mpif.h of Dunlin, for fixed and free source form.\n${header}" @ONLY)
install(FILES ${include}/mpif.h ${include}/mpi.mod ${include}/mpi_f08.mod DESTINATION include)

# Programs that include mpif.h pass buffers of many types to one procedure, which gfortran 10 made an error.
add_wrapper(mpifort DUNLIN_FC ${DUNLIN_GFORTRAN} LIBRARIES mpifort_abi OPTIONS -fallow-argument-mismatch)
add_other_names(bin mpifort mpif90 mpif77)

configure_file(dunlin-fortran.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/dunlin-fortran.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/dunlin-fortran.pc DESTINATION lib/pkgconfig)
add_other_names(lib/pkgconfig dunlin-fortran.pc mpi-fort.pc)

add_subdirectory(remote)
