/* base/relay.c: the word of relay.h. */
#include "base/relay.h"

atomic_uint dn_relayed;
