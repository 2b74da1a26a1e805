/* options/options.c: the defaults of the options. */
#include "options/options.h"

/* Batch systems commonly kill 30 s after their SIGTERM, and mpiexec should not be the first to do so. */
launcher_options options = {.grace_seconds = 35, .link_seconds = USUAL_LINK_SECONDS};
