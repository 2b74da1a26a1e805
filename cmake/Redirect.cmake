# What makes programs of other MPIs load Dunlin: the audit module, and the command that names it in LD_AUDIT.

if(DUNLIN_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
    return()
endif()

file(GLOB audit_sources CONFIGURE_DEPENDS launcher/audit/*.c)
add_library(redirect MODULE ${audit_sources})
target_compile_options(redirect PRIVATE -ffreestanding -fno-stack-protector -U_FORTIFY_SOURCE)
target_link_options(redirect PRIVATE -nostdlib LINKER:--no-undefined LINKER:-z,noseparate-code)
set_target_properties(redirect PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/dunlin INTERPROCEDURAL_OPTIMIZATION OFF)
install(TARGETS redirect DESTINATION lib/dunlin)
add_dependencies(mpiexec redirect)

configure_file(launcher/audit/valgrind.supp lib/dunlin/valgrind.supp COPYONLY)
install(FILES launcher/audit/valgrind.supp DESTINATION lib/dunlin)

configure_file(launcher/wrappers/dunlin-run.in bin/dunlin-run COPYONLY)
install(PROGRAMS launcher/wrappers/dunlin-run.in DESTINATION bin RENAME dunlin-run)
add_manual_page(dunlin-run dunlin-run)
