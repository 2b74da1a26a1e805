/* tools/profile/tally.h: what one rank has measured. Private to profile/.
 *
 * All of it is plain bytes, which travel to rank 0 as they are. Its size is bounded, whatever the run's
 * length. Times are in nanoseconds. */
#pragma once

#include <stdio.h>

#include "tools/callers.h"

enum { DN_SIZE_CLASSES = 64 }; /* class n holds the sizes of n bits */

typedef struct {
    int64_t calls, bytes;
    int64_t time, waiting; /* the second is part of the first */
} dn_cost;

typedef struct {
    dn_origin origin;
    dn_cost cost;
} dn_site_tally;

typedef struct {
    int64_t rank;
    int64_t messages, sent, fetched;
    int64_t waiting;
} dn_peer_tally;

typedef struct {
    int64_t start; /* from the rank's own */
    int64_t time, waiting, bytes;
    int32_t site, thread;
} dn_span;

typedef struct {
    char host[64];
    int64_t start; /* on the wall clock */
    int64_t time;
    int64_t sizes[DN_SIZE_CLASSES];
    int64_t shortest_span; /* briefer calls are not in the trace */
    int64_t site_count, peer_count, span_count;
} dn_summary;

typedef struct {
    dn_summary summary;
    dn_site_tally *sites;
    dn_peer_tally *peers;
    dn_span *spans;
} dn_tally;

/* ---- record.c ---- */

/* With room for that many spans, which may be 0. */
void dn_record_start(size_t most_spans);
/* The caller frees the three arrays. */
dn_tally dn_record_stop(void);

/* ---- json.c: both formats list the ranks first, and so need only one tally at a time ---- */

/* The sites of all ranks so far, each once. */
typedef struct {
    dn_origin *origins;
    dn_location *locations;
    size_t count;
} dn_atlas;

/* Gives the number of each of the tally's sites in the atlas. The caller frees them. */
int *dn_atlas_add(dn_atlas *atlas, const dn_tally *tally);

void dn_profile_write_start(FILE *file);
void dn_profile_write_rank(FILE *file, int rank, const dn_tally *tally, const int *numbers);
void dn_profile_write_end(FILE *file, const dn_atlas *atlas);

/* `origin` is the wall-clock time that the timeline counts from. */
void dn_trace_write_start(FILE *file);
void dn_trace_write_rank(FILE *file, int rank, const dn_tally *tally, const int *numbers,
                         const dn_atlas *atlas, int64_t origin);
void dn_trace_write_end(FILE *file);
