/* ranks/redirect.h: makes a program that was linked with another MPI load Dunlin instead, through the module
 * in audit/. Such a program may be Python, so it is also shown Dunlin's package. */
#pragma once

#include "ranks/command.h"

/* Call it once the command has its file and the rest of its environment. */
void redirect_command(command *self);
