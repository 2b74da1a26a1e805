# Puts the profile's page, style and script together, as the two C strings between which its data goes.

set(page_folder ${PROJECT_SOURCE_DIR}/src/tools/profile)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${page_folder}/page.html ${page_folder}/page.css ${page_folder}/page.js)
file(READ ${page_folder}/page.html page)
file(READ ${page_folder}/page.css STYLE)
file(READ ${page_folder}/page.js SCRIPT)
set(DATA @DATA@)
string(CONFIGURE "${page}" page @ONLY)

string(REGEX REPLACE "([\\\"?])" "\\\\\\1" page "${page}")
string(REPLACE "\n" "\\n\"\n\"" page "${page}")
string(REPLACE @DATA@ "\";\nstatic const char page_after_data[] = \"" page "${page}")
file(GENERATE OUTPUT ${GENERATED_DIR}/profile_page.h CONTENT "static const char page_before_data[] = \"${page}\";\n")
