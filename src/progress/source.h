/* progress/source.h: the event sources that a round of progress polls.
 *
 * The queues in shared memory cost a load each, and are polled in every round. Any other source is polled in
 * every round only while it is busy, or while a wait depends on it. Once idle, it is polled by the clock,
 * ever more rarely. Each thread keeps that pace for itself. */
#pragma once

#include "progress/absence.h"
#include "transport/fabric/burst.h"

/* In the order of polling: each may give the later ones work. */
typedef enum { DN_SOURCE_QUEUES, DN_SOURCE_NETWORK, DN_SOURCE_HOOKS, DN_SOURCE_COUNT } dn_source_id;

enum { DN_ALL_SOURCES = (1 << DN_SOURCE_COUNT) - 1 };

/* How much a poll must look at. */
typedef enum {
    DN_LOOK_BRIEFLY,      /* it may leave other threads' work to them */
    DN_LOOK_WIDELY,       /* it may not */
    DN_LOOK_BEFORE_SLEEP, /* nor put anything off, unless it sets a deadline for that */
    DN_LOOK_AT_ALL,       /* nor even then, whatever it costs */
} dn_look;

typedef struct {
    /* Does what needs no waiting. True when something moved. Any thread calls it, with no lock held. */
    bool (*poll)(dn_look look);
    /* May be NULL. For a thread that has nothing to do: it may give back memory. */
    void (*rest)(void);
    /* Only the network has one. It replaces dn_doorbell_sleep, so that the source can wake the thread too. */
    void (*sleep)(uint32_t armed, int64_t nanoseconds);
    /* Whether the helper has reason to watch it, while it is open. NULL means always. */
    bool (*has_work)(void);
    /* Only the queues have one. It looks at the peers that have not read what they must answer. */
    void (*call_absent)(dn_caller_state caller);
    /* Only the network has one. It ends the burst, and so sends what was held back. */
    void (*flush)(void);
} dn_source;

/* A bit for each open source besides the queues. */
extern atomic_uint dn_open_sources;

/* Calls for one source must not overlap. */
void dn_source_open(dn_source_id id, const dn_source *source);
void dn_source_close(dn_source_id id);

/* Says that this thread expects something of the source soon. */
void dn_source_expect(dn_source_id id);

extern const dn_source *_Atomic dn_sources[DN_SOURCE_COUNT];

/* Waits and tests of requests do this, also those that need no round. Call it with no lock held. */
DN_INLINE void dn_sources_flush(void)
{
    if (dn_unlikely(!dn_burst_is(DN_NO_BURST)))
        dn_sources[DN_SOURCE_NETWORK]->flush();
}

/* ---- For the rest of progress/ ---- */

/* Polls the open sources besides the queues that are `needed`, busy or due. The clock is read only in some
 * rounds, unless the caller may have been away for long. */
bool dn_sources_poll(unsigned needed, dn_look look, bool was_away);

bool dn_sources_have_work(void);
