# The Java binding: one JNI library, and for each API a jar that also holds the shared package.
#
# Every C file in jni/ goes into the library, and every Java file under shared/ into both jars.

find_package(Java 17 QUIET COMPONENTS Development)
if(Java_FOUND)
    file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
    cmake_path(GET javac PARENT_PATH jdk_bin)
    find_path(JNI_INCLUDE_DIR jni.h HINTS ${jdk_bin}/../include)
endif()
if(NOT Java_FOUND OR NOT JNI_INCLUDE_DIR)
    message(STATUS "Leaving out the Java binding, which needs a JDK 17 or later (default-jdk-headless)")
    return()
endif()

set(jar_dir ${PROJECT_BINARY_DIR}/share/java)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${jar_dir})

# The JDK's tools run for seconds, too short for the optimising compiler to pay.
set(quick -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)
set(JAVAC ${Java_JAVAC_EXECUTABLE} ${quick} --release 17 -encoding UTF-8 -Xlint:all)
if(DUNLIN_WERROR)
    list(APPEND JAVAC -Werror)
endif()
set(JAVAC ${JAVAC} PARENT_SCOPE)

file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS *.java)
set(header ${PROJECT_BINARY_DIR}/include/mpi.h)
add_custom_command(
    OUTPUT ${generated}/abi.c ${generated}/dunlin/internal/Abi.java
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/natives.py ${header} ${generated} ${java_sources}
    DEPENDS natives.py ${header} ${java_sources} VERBATIM)
add_custom_target(java_generated DEPENDS ${generated}/abi.c)

# It needs only libmpi_abi.so.1, which LD_LIBRARY_PATH can take from another MPI.
file(GLOB jni_sources CONFIGURE_DEPENDS jni/*.c)
add_library(dunlin_java SHARED ${jni_sources} ${generated}/abi.c)
target_include_directories(dunlin_java SYSTEM PRIVATE ${JNI_INCLUDE_DIR} ${JNI_INCLUDE_DIR}/linux)
target_include_directories(dunlin_java PRIVATE jni)
target_compile_options(dunlin_java PRIVATE -fno-plt)
target_link_libraries(dunlin_java PRIVATE dunlin_call mpi_abi)
set_target_properties(dunlin_java PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON
    LINK_DEPENDS_NO_SHARED ON INTERPROCEDURAL_OPTIMIZATION OFF)
add_dependencies(dunlin_java java_generated)
install(TARGETS dunlin_java DESTINATION lib)

# The target java is all that a program needs; java_documents adds what a repository of jars wants.
add_custom_target(java ALL)
add_custom_target(java_documents ALL)
add_dependencies(java dunlin_java)

function(add_api folder artifact title)
    set(roots ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${CMAKE_CURRENT_SOURCE_DIR}/shared)
    list(TRANSFORM roots APPEND /*.java OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources ${patterns})
    list(APPEND sources ${generated}/dunlin/internal/Abi.java)
    set(work ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    set(base ${jar_dir}/${artifact})
    set(jar ${Java_JAR_EXECUTABLE} ${quick} --create --file)

    configure_file(pom.xml.in ${base}.pom @ONLY)
    add_custom_command(
        OUTPUT ${base}.jar
        COMMAND ${CMAKE_COMMAND} -E rm -rf ${work}/classes
        COMMAND ${JAVAC} -g -XDstringConcat=inline -d ${work}/classes ${sources}
        COMMAND ${CMAKE_COMMAND} -E copy ${base}.pom ${work}/classes/META-INF/maven/dunlin/${artifact}/pom.xml
        COMMAND ${jar} ${base}.jar --manifest ${CMAKE_CURRENT_SOURCE_DIR}/manifest.txt -C ${work}/classes .
        DEPENDS ${sources} manifest.txt ${base}.pom VERBATIM)
    add_custom_command(
        OUTPUT ${base}-sources.jar ${base}-javadoc.jar
        COMMAND ${CMAKE_COMMAND} -E rm -rf ${work}/sources ${work}/javadoc
        COMMAND ${CMAKE_COMMAND} -E copy_directory ${roots} ${work}/sources
        COMMAND ${CMAKE_COMMAND} -E copy ${generated}/dunlin/internal/Abi.java ${work}/sources/dunlin/internal
        COMMAND ${jar} ${base}-sources.jar -C ${work}/sources .
        COMMAND ${Java_JAVADOC_EXECUTABLE} ${quick} -quiet -notimestamp -Xdoclint:all,-missing -encoding UTF-8
                -windowtitle ${title} -d ${work}/javadoc -sourcepath ${work}/sources
                -subpackages mpi:dunlin -exclude dunlin.internal
        COMMAND ${jar} ${base}-javadoc.jar -C ${work}/javadoc .
        DEPENDS ${sources} VERBATIM)

    add_custom_target(java_${folder} DEPENDS ${base}.jar)
    add_custom_target(java_${folder}_documents DEPENDS ${base}-sources.jar ${base}-javadoc.jar)
    add_dependencies(java_${folder} java_generated)
    add_dependencies(java_${folder}_documents java_generated)
    add_dependencies(java java_${folder})
    add_dependencies(java_documents java_${folder}_documents)
    install(FILES ${base}.jar ${base}-sources.jar ${base}-javadoc.jar ${base}.pom DESTINATION share/java)
endfunction()

add_api(openmpi dunlin-mpi "Dunlin, with the Java API of Open MPI")
add_api(mpj dunlin-mpj "Dunlin, with the mpiJava 1.2 API")

foreach(JAVA_TOOL java javac)
    configure_file(wrapper.in ${PROJECT_BINARY_DIR}/bin/mpi${JAVA_TOOL} @ONLY)
    install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/mpi${JAVA_TOOL} DESTINATION bin)
    add_manual_page(mpi${JAVA_TOOL} mpijava)
endforeach()
