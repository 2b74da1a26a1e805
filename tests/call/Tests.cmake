# The library hides its parsers. They call no MPI function, so their test compiles them in.
set(parsers bytes.c catalogue.c failure.c letter.c)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/call/)
target_sources(call_parsers_survive_bad_bytes PRIVATE ${parsers})
target_include_directories(call_parsers_survive_bad_bytes PRIVATE ${PROJECT_SOURCE_DIR}/call)
