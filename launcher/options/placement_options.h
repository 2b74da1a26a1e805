/* options/placement_options.h: the options that say on which hosts and processors the ranks run. */
#pragma once

#include "options/parser.h"

extern const option_row placement_options[];
