/* options/command_line.h: reads the command line, and the variables that stand in for its options. */
#pragma once

#include "placement/job_spec.h"

/* Fills in `options` too. Exits after --help and --version, and on a mistake. */
void spec_from_command_line(job_spec *result, char **words);

/* For a launcher without a command line, which only serves spawns. */
void options_from_environment(void);
