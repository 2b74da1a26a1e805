/* Calling the user's functions with the handles and codes of the standard ABI. */
#pragma once

#include "base/callback.h"

extern const dn_face standard_face __attribute__((visibility("hidden")));
