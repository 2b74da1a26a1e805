/* redirect.h: makes a program that was linked with another MPI load Dunlin instead, through the module in
 * audit/. */
#pragma once

#include "command.h"

enum { REDIRECT_VARIABLES = 2 }; /* the most that it adds to an environment */

/* Call it once the command has its file and the rest of its environment. */
void redirect_command(command *self);
