/* base/tsan.h: order between two threads that passes through another process.
 *
 * One thread tells a peer something, and a second hears that peer's answer. ThreadSanitizer sees only one
 * process, so for its sake a word repeats that order here. In other builds these do nothing. */
#pragma once

#include "base/compiler.h"

extern atomic_uint dn_tsan_word;

#if defined(__SANITIZE_THREAD__)
/* Before another process can see what this thread has written. */
#define dn_tsan_release() ((void)atomic_fetch_add_explicit(&dn_tsan_word, 1, memory_order_release))
/* After this thread has seen what another process has written. */
#define dn_tsan_acquire() ((void)atomic_load_explicit(&dn_tsan_word, memory_order_acquire))
#else
#define dn_tsan_release() ((void)0)
#define dn_tsan_acquire() ((void)0)
#endif
