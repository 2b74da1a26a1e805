/* memory/publish.h: writing bytes that another core will read next.
 *
 * An ordinary store must first take its line from the last reader, which is slow between chiplets or
 * sockets. Stores that go straight to memory need not, nor need some processors' string instruction, and
 * there they take a half or a third of the time. A virtual machine cannot tell how far its cores are apart,
 * and its host moves it about, so a gauge times all three ways on one write in many. The same bytes arrive by
 * each. */
#pragma once

#include "memory/copy.h"

typedef struct {
    unsigned char way;
    bool stages; /* ordinary stores are so slow that it pays to make the bytes elsewhere first */
} dn_gauge_verdict;

/* For one destination, and one thread at a time. Starts zeroed. */
typedef struct {
    uint16_t writes; /* since the latest trial */
    bool is_off;     /* no other core reads the destination */
    bool trials_agree;
    dn_gauge_verdict in_force, latest;
} dn_gauge;

/* Shorter writes are not timed, and never go past the cache, since such stores must be waited for. */
#define DN_GAUGED_FROM (4 * DN_KiB)

/* As dn_copy. A release store that follows also publishes these bytes. */
void dn_publish(dn_gauge *gauge, void *restrict to, const void *restrict from, size_t bytes);

/* As dn_copy, with stores that go past the cache: for bytes that nobody will read soon. */
void dn_stream_copy(void *restrict target, const void *restrict source, size_t bytes);

/* Whether that many bytes and their copy are too much for the last cache, so that it is a waste to fetch the
 * lines that the copy overwrites. */
bool dn_outgrows_cache(size_t bytes);

/* For a writer that makes its bytes as it goes, and counts as one write when true: whether to make them in
 * place. If not, make them in private memory and pass them to dn_publish. */
bool dn_gauge_allows_in_place(dn_gauge *gauge, size_t bytes);
