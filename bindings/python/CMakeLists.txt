# The Python package. It is pure Python over libdunlin_call, so one copy serves every interpreter and every mpi4py.

file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS dunlin/*.py dunlin/*.typed)
foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH folder)
    configure_file(${file} ${PROJECT_BINARY_DIR}/lib/dunlin/python/${file} COPYONLY)
    install(FILES ${file} DESTINATION lib/dunlin/python/${folder})
endforeach()
