/* support/lines.h: reads the files that options name, as people save them. */
#pragma once

#include "support/quit.h"

typedef bool line_reader(void *subject, char **words, start_failure *failure);

/* Calls `use` with the words of each line that has any, until it refuses one. '#' starts a comment. */
bool read_lines(const char *path, line_reader *use, void *subject, start_failure *failure);
