/* options/parameters.h: other launchers' variables, as defaults for this one's options. */
#pragma once

#include "options/parser.h"

/* Obeys or refuses them. Of several values, that of the first call wins, and within a list the last. */
void apply_parameters(parser *self, const strings *settings);
