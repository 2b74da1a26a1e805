/* ranks/java.h: gives a program that is `java` the MPI classes, as users of Open MPI expect. */
#pragma once

#include "ranks/command.h"

/* Has mpijava start the command, if it is `java` and this installation has the binding. */
void java_add_classes(command *self);
