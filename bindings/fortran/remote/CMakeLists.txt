# Collective remote calls from Fortran: the module dunlin_calls, over libdunlin_call.

# libdunlin_call hides its parser of schemas, against which each put and get is checked here.
set(borrowed bytes.c failure.c schema.c)
list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/call/)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(dunlin_call_fortran SHARED ${sources} ${borrowed})
target_include_directories(dunlin_call_fortran PRIVATE .. ${PROJECT_SOURCE_DIR}/call ${PROJECT_SOURCE_DIR}/call/include)
target_compile_options(dunlin_call_fortran PRIVATE ${FAST_COMPILE_FLAGS})
target_link_libraries(dunlin_call_fortran PRIVATE dunlin_call mpifort_abi)

# The program brings the run-time library of its own gfortran, so the packages need not depend on one.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
list(REMOVE_ITEM FAST_LINK_FLAGS LINKER:--no-undefined)
target_link_options(dunlin_call_fortran PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions ${FAST_LINK_FLAGS})
set_target_properties(dunlin_call_fortran PROPERTIES
    SOVERSION 1 LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS dunlin_call_fortran DESTINATION lib)

# Writes a generic procedure from its template, for each type and each of the ranks that follow its name.
function(write_generic generic)
    file(READ modules/${generic}.inc.in template)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS modules/${generic}.inc.in)
    foreach(type integer\(int8\) integer\(int16\) integer\(int32\) integer\(int64\) real\(real32\) real\(real64\)
            complex\(real32\) complex\(real64\) logical\(c_bool\))
        set(colons :)
        foreach(rank IN LISTS ARGN)
            string(MAKE_C_IDENTIFIER ${type}${rank} name)
            string(CONFIGURE "${template}" procedure @ONLY)
            string(APPEND procedures "${procedure}")
            string(APPEND bindings "procedure, private :: ${generic}_${name}\ngeneric :: ${generic} => ${generic}_${name}\n")
            string(APPEND colons ", :")
        endforeach()
    endforeach()
    file(CONFIGURE OUTPUT ${generic}.inc CONTENT "${procedures}")
    file(CONFIGURE OUTPUT ${generic}_bindings.inc CONTENT "${bindings}")
    set(generics ${generics} ${CMAKE_CURRENT_BINARY_DIR}/${generic}.inc PARENT_SCOPE)
endfunction()

set(generics "")
write_generic(lend any)
write_generic(into any)
# One pointer of assumed rank would serve here too, but gfortran then warns in each caller.
write_generic(view 1 2 3 4 5 6 7)

# Each module uses only those before it. gfortran puts a source's path into its messages, so it is given none.
set(objects "")
foreach(module native failures parts messages clients servers dunlin_calls)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${module}.o)
    add_custom_command(OUTPUT ${object}
        COMMAND ${DUNLIN_GFORTRAN} ${module_flags} -frecursive -fno-semantic-interposition
                -I${CMAKE_CURRENT_BINARY_DIR}/.. -I${CMAKE_CURRENT_BINARY_DIR} -J${CMAKE_CURRENT_BINARY_DIR} -c ${module}.f90 -o ${object}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/modules
        DEPENDS modules/${module}.f90 ${generics} ${objects} mpifort_abi
        COMMENT "Building Fortran module ${module}" COMMAND_EXPAND_LISTS)
    list(APPEND objects ${object})
endforeach()
target_sources(dunlin_call_fortran PRIVATE ${objects})

add_custom_command(TARGET dunlin_call_fortran POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy_if_different dunlin_calls.mod ${include})
install(FILES ${include}/dunlin_calls.mod DESTINATION include)
