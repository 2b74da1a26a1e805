/* options/variable_options.h: the options that set the ranks' variables, or keep them from inheriting. */
#pragma once

#include "options/parser.h"

extern const option_row variable_options[];
