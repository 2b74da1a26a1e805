/* Calling the user's functions with the handles and codes of the ABI that is being compiled. */
#pragma once

#include "base/callback.h"

extern const dn_face this_face __attribute__((visibility("hidden")));
