/* base/relay.h: order between two threads that passes through another process.
 *
 * One thread tells a peer something, and a second hears that peer's answer. ThreadSanitizer sees only one
 * process, so for its sake a word repeats that order here. In other builds these do nothing. */
#pragma once

#include "base/compiler.h"

extern atomic_uint dn_relayed;

#if defined(__SANITIZE_THREAD__)
/* Before another process can see what this thread has written. */
#define dn_relay_pass() ((void)atomic_fetch_add_explicit(&dn_relayed, 1, memory_order_release))
/* After this thread has seen what another process has written. */
#define dn_relay_take() ((void)atomic_load_explicit(&dn_relayed, memory_order_acquire))
#else
#define dn_relay_pass() ((void)0)
#define dn_relay_take() ((void)0)
#endif
