# The NuGet package Dunlin.Mpi, written to packages/ in the build directory when the .NET 10 SDK is present.

find_program(DOTNET dotnet)
if(DOTNET)
    execute_process(COMMAND ${DOTNET} --list-sdks OUTPUT_VARIABLE sdks ERROR_QUIET)
endif()
if(NOT sdks MATCHES "(^|\n)[1-9][0-9]\\.")
    message(STATUS "The .NET 10 SDK is missing, so the package Dunlin.Mpi is not built")
    return()
endif()

# Only a build that treats warnings as errors insists on NuGet.
if(DUNLIN_WERROR)
    set(dotnet_build ${CMAKE_CURRENT_SOURCE_DIR}/build.sh)
    set(werror true)
else()
    set(dotnet_build ${CMAKE_COMMAND} -E env DUNLIN_OPTIONAL=1 ${CMAKE_CURRENT_SOURCE_DIR}/build.sh)
    set(werror false)
endif()
set(dotnet_options -p:DunlinBuild=${PROJECT_BINARY_DIR} -p:DunlinWerror=${werror} -p:Version=${PROJECT_VERSION}
    -p:Python=${Python3_EXECUTABLE})
set(DOTNET_BUILD ${dotnet_build} PARENT_SCOPE)
set(DOTNET_OPTIONS ${dotnet_options} PARENT_SCOPE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cs *.csproj *.props *.targets *.functions *.xml)
set(package ${PROJECT_BINARY_DIR}/packages/Dunlin.Mpi.${PROJECT_VERSION}.nupkg)
add_custom_command(OUTPUT ${package}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${package}
    COMMAND ${dotnet_build} pack ${CMAKE_CURRENT_SOURCE_DIR}/Dunlin.Mpi.csproj ${dotnet_options}
    DEPENDS ${sources} ${generator_inputs} ${PROJECT_SOURCE_DIR}/docs/dotnet.md dunlin mpi_abi dunlin_call mpiexec
    COMMENT "Building the NuGet package Dunlin.Mpi" VERBATIM)
add_custom_target(dotnet ALL DEPENDS ${package})
install(FILES ${package} DESTINATION packages OPTIONAL)
