# The xunit tests of the .NET package and of older kinds of C# program; Runner.cs says how they run.

set(advice "The .NET tests are skipped: they need the .NET 10 SDK (the package dotnet-sdk-10.0) and NuGet.")
set(programs ${PROJECT_BINARY_DIR}/dotnet/bin)
if(TARGET dotnet)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS dotnet/*.cs dotnet/*.csproj dotnet/*.props
        ${PROJECT_SOURCE_DIR}/bindings/dotnet/*.cs ${PROJECT_SOURCE_DIR}/examples/dotnet/*
        ${PROJECT_SOURCE_DIR}/examples/coupled/*.cs)
    list(FILTER sources EXCLUDE REGEX /Published/)
    add_custom_command(OUTPUT ${programs}/Binding/release/Binding.dll
        COMMAND ${DOTNET_BUILD} build ${CMAKE_CURRENT_LIST_DIR}/Tests.slnx ${DOTNET_OPTIONS}
        COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${programs}/Binding/release/Binding.dll
        DEPENDS ${sources} COMMENT "Building the .NET tests" VERBATIM)
    add_custom_target(tests_dotnet DEPENDS ${programs}/Binding/release/Binding.dll)
    add_dependencies(tests_dotnet dotnet)
else()
    add_custom_target(tests_dotnet COMMAND ${CMAKE_COMMAND} -E echo ${advice} VERBATIM)
endif()
add_dependencies(tests tests_dotnet)

# Runs a command, unless the .NET tests were not built. A build that treats warnings as errors, as CI's does, never skips.
function(add_dotnet_test name)
    set(guard [[test -e "$0" || { echo "$1"; exit 77; }; shift; exec "$@"]])
    add_test(NAME dotnet/${name} COMMAND sh -c "${guard}" ${programs}/Binding/release/Binding.dll ${advice} ${ARGN})
    set_tests_properties(dotnet/${name} PROPERTIES LABELS dotnet TIMEOUT ${large_time_limit}
        ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR};LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/lib")
    if(NOT DUNLIN_WERROR)
        set_tests_properties(dotnet/${name} PROPERTIES SKIP_RETURN_CODE 77)
    endif()
endfunction()

# A test that has the trait "needs" runs only where that is at hand: peers, threads, or being alone.
set(mpiexec ${PROJECT_BINARY_DIR}/bin/mpiexec)
set(binding dotnet ${programs}/Binding/release/Binding.dll)
add_dotnet_test(binding@1 ${binding} Serialized -trait- needs=peers -trait- needs=threads)
add_dotnet_test(binding@2 ${mpiexec} -n 2 ${binding} Serialized -trait- needs=solitude -trait- needs=threads)
add_dotnet_test(binding@3 ${mpiexec} -n 3 ${binding} Multiple -trait- needs=solitude)
add_dotnet_test(legacy@2 ${mpiexec} -n 2 dotnet ${programs}/Legacy/release/Legacy.dll Serialized)
add_dotnet_test(publishing ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_LIST_DIR}/publishing.py)
