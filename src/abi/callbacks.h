/* Calling the user's functions with the handles and codes of the ABI that is being compiled. */
#pragma once

#include "base/callback.h"

extern const dn_abi this_abi __attribute__((visibility("hidden")));
