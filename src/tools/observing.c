#include "tools/observing.h"

bool dn_profiling, dn_checking, dn_observing;
