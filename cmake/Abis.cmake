# The libraries with other MPIs' binary interfaces. Each has a private folder, lib/dunlin/ABI, so that it shadows nothing
# on the system. Any library name that is found in such a folder is redirected to it.

if(DUNLIN_SANITIZE)
    return()
endif()

function(place_in_abi_folder target abi)
    set_target_properties(${target} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/dunlin/${abi}
        INSTALL_RPATH "$ORIGIN;$ORIGIN/../.." BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS ${target} DESTINATION lib/dunlin/${abi})
endfunction()

# Gives a library in a private folder more names.
function(add_abi_alias target abi)
    foreach(name IN LISTS ARGN)
        set(link ${PROJECT_BINARY_DIR}/lib/dunlin/${abi}/${name})
        add_custom_command(TARGET ${target} POST_BUILD
            COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:${target}> ${link})
        install(FILES ${link} DESTINATION lib/dunlin/${abi})
    endforeach()
endfunction()

# The target mpi_ABI, which is libmpi.so.VERSION. What links to it gets that ABI's mpi.h.
function(add_face abi version)
    set(target mpi_${abi})
    set(exports ${PROJECT_SOURCE_DIR}/cmake/foreign.map)
    file(GLOB sources CONFIGURE_DEPENDS src/abi/*.c src/abi/foreign/*.c src/abi/${abi}/*.c)
    add_library(${target} SHARED ${sources} ${GENERATED_DIR}/foreign_entries.c ${GENERATED_DIR}/${abi}/objects.c)
    target_include_directories(${target}
        PRIVATE src/abi/${abi} ${GENERATED_DIR}/${abi} INTERFACE ${GENERATED_DIR}/${abi}/include)
    target_link_libraries(${target} PRIVATE internal mpi_abi dunlin ${CMAKE_DL_LIBS})
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    target_compile_options(${target} PRIVATE ${ABI_COMPILE_FLAGS})
    # Without the link libmpi.so, since only one of them can answer to that name.
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME mpi SUFFIX .so.${version} LINK_DEPENDS ${exports} LINK_DEPENDS_NO_SHARED ON
        INTERPROCEDURAL_OPTIMIZATION OFF)
    place_in_abi_folder(${target} ${abi})
endfunction()

add_face(mpich 12)
add_abi_alias(mpi_mpich mpich libmpich.so.12 msmpi.dll msmpi.dll.so libmsmpi.dll libmsmpi.dll.so)

add_face(openmpi 40)
add_abi_alias(mpi_openmpi openmpi libmpi.so)

# Stands in for the vendors' C++ libraries on a machine that lacks them.
add_library(mpi_cxx MODULE src/abi/fallback/cxx.c)
set_target_properties(mpi_cxx PROPERTIES SUFFIX .so.40)
place_in_abi_folder(mpi_cxx fallback)
add_abi_alias(mpi_cxx fallback libmpicxx.so.12 libmpichcxx.so.12)
