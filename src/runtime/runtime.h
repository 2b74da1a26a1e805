/* Start-up and shutdown. The world model and each session is one user of the library: the first user
 * starts it, and it stays up for the life of the process. */
#pragma once

#include "memory/device/device.h"

typedef struct dn_session dn_session;

/* How many users there are now. */
extern _Atomic int dn_runtime_users;

/* Whether MPI_Init is in force or a session is open. */
static inline bool dn_runtime_is_active(void)
{
    return atomic_load_explicit(&dn_runtime_users, memory_order_relaxed) > 0;
}

/* Which fast paths an entry point may take, in one word: none while MPI is not active or a tool observes it.
 * The fastest need no lock, and know only the main VCI. */
enum { DN_NO_FAST_PATHS, DN_LOCKING_FAST_PATHS, DN_ALL_FAST_PATHS };
extern atomic_uchar dn_runtime_fast_paths;

DN_INLINE bool dn_runtime_allows(int level)
{
    return dn_likely(atomic_load_explicit(&dn_runtime_fast_paths, memory_order_relaxed) >= level);
}

/* For a fast path that touches a buffer, which must therefore be the host's. */
DN_INLINE bool dn_runtime_allows_at(int level, const void *buffer)
{
    return dn_runtime_allows(level) && dn_likely(dn_is_surely_host(buffer));
}

/* "MPI_THREAD_SINGLE" and so on, or NULL. */
const char *dn_thread_level_name(int level);
int dn_thread_level_parse(const char *name, int *level);

int dn_runtime_acquire(int thread_level);
/* Finishes what the session, or with NULL the world model, has under way. */
void dn_runtime_release(const dn_session *session);

/* The world model. */
int dn_init(int required, int *provided);
int dn_finalize(void);
bool dn_is_initialized(void);
bool dn_is_finalized(void);
bool dn_is_thread_main(void);
int dn_thread_level(void);

/* A binding gives 1 before it starts a thread that calls MPI, whatever level the program has asked for, and
 * -1 when that ends. Locks stay real for good, but a deadlock can be proved again once no such thread is
 * left. The Java binding uses this function, if it finds it. */
void dn_runtime_count_thread(int change);
