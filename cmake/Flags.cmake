# Compiler and linker flags. FAST_COMPILE_FLAGS and FAST_LINK_FLAGS are for the library and the launcher;
# the rest also hold for tests and examples.

include(CheckCCompilerFlag)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "RelWithDebInfo, Release or Debug" FORCE)
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror=implicit-function-declaration)
add_link_options(LINKER:--as-needed LINKER:--enable-new-dtags)

# A call inside a library is direct, and a thread's variable is one load away.
set(FAST_COMPILE_FLAGS -fno-semantic-interposition -ftls-model=initial-exec)
set(FAST_LINK_FLAGS LINKER:-O1)

# Some distributions turn these on by default; they add instructions to every short call.
list(APPEND FAST_COMPILE_FLAGS -fno-stack-protector -U_FORTIFY_SOURCE)
check_c_compiler_flag(-fcf-protection=none HAVE_CF_PROTECTION)
if(HAVE_CF_PROTECTION)
    list(APPEND FAST_COMPILE_FLAGS -fcf-protection=none)
endif()

if(DUNLIN_WERROR)
    add_compile_options(-Werror)
endif()

if(DUNLIN_SANITIZE)
    set(SANITIZER_FLAGS -fsanitize=${DUNLIN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_options(${SANITIZER_FLAGS})
    add_link_options(${SANITIZER_FLAGS})
elseif(DUNLIN_TUNE)
    include(CheckIPOSupported)
    if(NOT DEFINED HAVE_LTO)
        check_ipo_supported(RESULT supported)
        set(HAVE_LTO ${supported} CACHE INTERNAL "Whether the toolchain optimises at link time")
    endif()
    set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ${HAVE_LTO})
    list(APPEND FAST_COMPILE_FLAGS -fno-plt)
    # What is shipped does not say where it was built. A debugger finds the sources from the top of a checkout.
    set(anonymous -ffile-prefix-map=${PROJECT_SOURCE_DIR}=. -ffile-prefix-map=${PROJECT_BINARY_DIR}=build)
    list(APPEND FAST_COMPILE_FLAGS ${anonymous})
    list(APPEND FAST_LINK_FLAGS ${anonymous})
    if(DUNLIN_WERROR)
        list(APPEND FAST_LINK_FLAGS LINKER:--no-undefined)
    endif()
endif()
