# Collective remote calls. The library uses only mpi.h, so it runs on any MPI with the standard ABI.

configure_file(include/dunlin/call.h ${PROJECT_BINARY_DIR}/include/dunlin/call.h COPYONLY)
install(FILES include/dunlin/call.h DESTINATION include/dunlin)

file(GLOB call_sources CONFIGURE_DEPENDS *.c)
add_shared_library(dunlin_call ${call_sources})
set_target_properties(dunlin_call PROPERTIES SOVERSION 2)
target_include_directories(dunlin_call BEFORE PRIVATE include)
target_link_libraries(dunlin_call PUBLIC mpi_abi)
