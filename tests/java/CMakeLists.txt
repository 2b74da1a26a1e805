# For each API, one job in which every rank runs all the JUnit classes of that API's folder.

add_custom_target(tests_java)
add_dependencies(tests tests_java)
if(TARGET java)
    add_library(java_twins OBJECT ${PROJECT_SOURCE_DIR}/bench/java/twins.c)
    target_include_directories(java_twins SYSTEM PRIVATE ${JNI_INCLUDE_DIR} ${JNI_INCLUDE_DIR}/linux)
    target_link_libraries(java_twins PRIVATE mpi_abi)
    add_dependencies(tests_java java java_documents java_twins mpiexec)
endif()

find_path(JUNIT_DIR junit-jupiter-engine.jar PATHS /usr/share/java)
set(junit junit-jupiter-api junit-jupiter-engine junit-platform-commons junit-platform-engine
    junit-platform-launcher opentest4j apiguardian-api)
list(TRANSFORM junit REPLACE ".+" "${JUNIT_DIR}/\\0.jar")
list(JOIN junit ":" junit)

function(add_junit_job folder artifact api)
    set(name java/${folder}@3)
    if(NOT TARGET java OR NOT JUNIT_DIR)
        add_test(NAME ${name} COMMAND sh -c "echo 'This needs default-jdk-headless and junit5.'; exit 77")
        describe_test(${name} java)
        return()
    endif()

    file(GLOB sources CONFIGURE_DEPENDS support/*.java ${folder}/*.java)
    set(jar ${PROJECT_BINARY_DIR}/share/java/${artifact}.jar)
    set(classes ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    # Debian's jars name others, which need not be installed, in their manifests: hence -path.
    add_custom_command(
        OUTPUT ${classes}/Ranks.class
        COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
        COMMAND ${JAVAC} -Xlint:-path -cp ${jar}:${junit} -d ${classes} ${sources}
        DEPENDS ${sources} ${jar} java_${folder} VERBATIM)
    add_custom_target(tests_java_${folder} DEPENDS ${classes}/Ranks.class)
    add_dependencies(tests_java_${folder} dunlin_java mpiexec)
    add_dependencies(tests_java tests_java_${folder})

    add_test(NAME ${name} COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n 3 ${PROJECT_BINARY_DIR}/bin/mpijava
        --api ${api} -Xcheck:jni -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx256m -ea
        -cp ${classes}:${junit} Ranks ${classes})
    describe_test(${name} java)
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "WARNING|Warning")
endfunction()

add_junit_job(openmpi dunlin-mpi openmpi)
add_junit_job(mpj dunlin-mpj 1.2)
