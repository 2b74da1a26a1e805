cmake_minimum_required(VERSION 3.20)
project(Dunlin VERSION 0.1.0 DESCRIPTION "MPI 5.0 for Linux" LANGUAGES C)

option(DUNLIN_TUNE "Optimise across files and bind symbols at load time; off for quick rebuilds" ON)
option(DUNLIN_WERROR "Treat warnings as errors" OFF)
option(DUNLIN_FUZZ "Link tests/fuzz with libFuzzer; tests/fuzz/run.sh sets it" OFF)
set(DUNLIN_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
include(cmake/Flags.cmake)
include(cmake/Generate.cmake)
include(cmake/ProfilePage.cmake)

# The build directory is laid out like an installation, and both can be moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# What every part of the library and the launcher is compiled with.
add_library(internal INTERFACE)
target_include_directories(internal INTERFACE src ${PROJECT_BINARY_DIR}/include ${GENERATED_DIR})
target_compile_definitions(internal INTERFACE DN_VERSION="${PROJECT_VERSION}")
target_compile_options(internal INTERFACE ${FAST_COMPILE_FLAGS})
target_link_options(internal INTERFACE ${FAST_LINK_FLAGS})
target_link_libraries(internal INTERFACE -pthread)

# A shared library that finds its neighbours beside itself and exports what cmake/NAME.map lists.
function(add_shared_library name)
    add_library(${name} SHARED ${ARGN})
    target_link_libraries(${name} PRIVATE internal)
    set(exports ${PROJECT_SOURCE_DIR}/cmake/${name}.map)
    target_link_options(${name} PRIVATE LINKER:--version-script=${exports})
    set_target_properties(${name} PROPERTIES
        LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS ${name} DESTINATION lib)
endfunction()

# The engine: all of MPI's behaviour, under dn_ names.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER engine_sources EXCLUDE REGEX "/src/abi/")
find_path(FABRIC_INCLUDE_DIR rdma/fabric.h)
if(FABRIC_INCLUDE_DIR)
    target_include_directories(internal SYSTEM INTERFACE ${FABRIC_INCLUDE_DIR})
else()
    message(STATUS "Without libfabric's headers (libfabric-dev), jobs are limited to one machine")
    list(FILTER engine_sources EXCLUDE REGEX "/fabric/(cards|library|ofi|provider|rails).c$")
endif()
add_shared_library(dunlin ${engine_sources})
target_link_options(dunlin PRIVATE LINKER:-Bsymbolic)
# When the engine looks for a library, glibc reads past a shorter path, which Valgrind reports.
set_target_properties(dunlin PROPERTIES INSTALL_RPATH $ORIGIN/./././././.)
target_link_libraries(dunlin PRIVATE m ${CMAKE_DL_LIBS})

# The reduction kernels are plain loops, which the compiler must vectorise. Fused multiplication would give
# other bits on the machines that have it.
file(GLOB kernel_sources src/op/*.c)
set_source_files_properties(${kernel_sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
if(NOT DUNLIN_SANITIZE)
    set_property(SOURCE ${kernel_sources} APPEND PROPERTY COMPILE_OPTIONS -O3)
endif()

# A vector load of two members that were just stored one by one waits for all earlier stores, and one of those
# is often to another core's queue.
file(GLOB_RECURSE scalar_sources src/coll/*.c src/rma/*.c)
set_source_files_properties(${scalar_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

# The standard ABI over the engine.
file(GLOB abi_sources CONFIGURE_DEPENDS src/abi/*.c src/abi/standard/*.c)
add_shared_library(mpi_abi ${abi_sources} ${GENERATED_SOURCES})
# Its fast paths are inline already, and link-time optimisation would make the weak MPI_ symbols strong.
set_target_properties(mpi_abi PROPERTIES SOVERSION 1 INTERPROCEDURAL_OPTIMIZATION OFF)
target_include_directories(mpi_abi INTERFACE ${PROJECT_BINARY_DIR}/include)
target_include_directories(mpi_abi PRIVATE src/abi/standard ${GENERATED_DIR}/standard)
target_link_libraries(mpi_abi PRIVATE dunlin)
# Joining two arguments in a vector takes more instructions than storing them.
set(ABI_COMPILE_FLAGS -fno-tree-slp-vectorize)
target_compile_options(mpi_abi PRIVATE ${ABI_COMPILE_FLAGS})
include(cmake/Abis.cmake)

# The launcher does not load the engine. It takes the files that it needs from an archive.
file(GLOB launcher_sources CONFIGURE_DEPENDS launcher/main.c launcher/*/*.c)
list(FILTER launcher_sources EXCLUDE REGEX "/launcher/audit/")
file(GLOB plumbing_sources CONFIGURE_DEPENDS src/base/*.c src/topology/*.c src/boot/*.c
    src/tools/source.c src/tools/deadlock/report.c)
add_library(plumbing STATIC ${plumbing_sources})
target_link_libraries(plumbing PUBLIC internal)
add_executable(mpiexec ${launcher_sources})
target_include_directories(mpiexec PRIVATE launcher)
target_link_libraries(mpiexec PRIVATE plumbing)
install(TARGETS mpiexec DESTINATION bin)

# Loading the C library is a noticeable part of a short job's life. Not every system has a static one.
include(CheckLinkerFlag)
if(DUNLIN_TUNE AND NOT DUNLIN_SANITIZE)
    check_linker_flag(C -static HAVE_STATIC_LIBC)
    target_link_options(mpiexec PRIVATE $<$<BOOL:${HAVE_STATIC_LIBC}>:-static>)
endif()

include(cmake/Manual.cmake)
include(cmake/Wrappers.cmake)
include(cmake/Redirect.cmake)
add_subdirectory(call)

if(NOT DUNLIN_SANITIZE)
    add_subdirectory(bindings/fortran)
    add_subdirectory(bindings/java)
    add_subdirectory(bindings/dotnet)
    add_subdirectory(bindings/python)
endif()

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
