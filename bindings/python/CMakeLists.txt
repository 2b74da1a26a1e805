# The Python package. One copy serves every version of CPython and every mpi4py.

file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS dunlin/*.py dunlin/*.typed)
foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH folder)
    configure_file(${file} ${PROJECT_BINARY_DIR}/lib/dunlin/python/${file} COPYONLY)
    install(FILES ${file} DESTINATION lib/dunlin/python/${folder})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(dunlin_call_python MODULE ${sources})
target_include_directories(dunlin_call_python PRIVATE ${PROJECT_BINARY_DIR}/include)
target_link_libraries(dunlin_call_python PRIVATE dunlin_call)
target_compile_options(dunlin_call_python PRIVATE ${FAST_COMPILE_FLAGS})
list(REMOVE_ITEM FAST_LINK_FLAGS LINKER:--no-undefined) # the interpreter has the rest
target_link_options(dunlin_call_python PRIVATE ${FAST_LINK_FLAGS})
set_target_properties(dunlin_call_python PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS dunlin_call_python DESTINATION lib)
