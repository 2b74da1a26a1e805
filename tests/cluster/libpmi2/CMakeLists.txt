add_library(stand_in_pmi2 SHARED stand_in.c)
set_target_properties(stand_in_pmi2 PROPERTIES
    OUTPUT_NAME pmi2 SOVERSION 0 C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
