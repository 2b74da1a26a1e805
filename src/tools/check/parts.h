/* tools/check/parts.h: what the parts of the checking mode share. Private to check/. */
#pragma once

#include "datatype/signature.h"
#include "p2p/signature.h"
#include "tools/callers.h"
#include "tools/check/check.h"

enum { DN_MOST_FINDINGS = 3 }; /* of one kind, that a rank prints at the end */
enum { DN_TAG_LAST, DN_TAG_LEAKS };

/* The innermost call that this thread is in. */
typedef struct {
    const dn_caller *caller;
    const dn_buffer *sent;
    dn_context context;          /* of `sent` */
    dn_request *const *starting; /* by MPI_Start */
    int starting_count;
    struct dn_claim *claim; /* on its receive buffer */
} dn_checked_call;

dn_checked_call *dn_checked_call_now(void);

/* ---- findings.c ---- */

/* One rank's call, with its data. Only its start need travel, since the rest is zero. */
typedef struct {
    dn_signature data;
    int64_t rank;
    dn_origin origin;
} dn_use;

/* Gives its size. The rest of it is left as it was. */
size_t dn_use_fill(dn_use *use, const dn_caller *caller, dn_signature data);
dn_use dn_use_from(const void *bytes, size_t size);

/* A finding has a headline, and a line for each use. */
void dn_finding_start(const char *severity, const char *format, ...) DN_PRINTF(2, 3);
void dn_finding_add(const dn_use *use, const char *verb);
void dn_finding_add_own(const dn_caller *caller, const dn_buffer *data, const char *verb);
void dn_finding_print(void);
_Noreturn void dn_finding_end_job(void);

/* ---- claims.c ---- */

/* A buffer that a pending operation writes. */
typedef struct dn_claim dn_claim;

dn_claim *dn_claim_to_write(const dn_buffer *data, const dn_caller *caller);
void dn_claim_drop(dn_claim *claim);
/* Who is receiving into that buffer, or NULL. */
const dn_caller *dn_claimant_of(const dn_buffer *data);

/* ---- seals.c ---- */

/* On a buffer that a pending operation reads. */
typedef struct {
    dn_buffer data;
    const dn_caller *caller; /* NULL unless the seal is set */
    uint64_t checksum;
} dn_seal;

/* Does nothing to a buffer without a type or without data. */
void dn_seal_set(dn_seal *seal, const dn_buffer *data, const dn_caller *caller);
/* Of a seal that is set. With `seen_by`, the buffer must be as it was. */
void dn_seal_break(dn_seal *seal, const dn_caller *seen_by);

/* ---- handles.c ---- */

void dn_handles_start(void);
void dn_requests_restart(int count, dn_request *const *requests, const dn_caller *caller);
void dn_request_collected(const dn_request *request, bool is_complete);
/* Collective. */
void dn_leaks_report(dn_comm *world);

/* ---- messages.c ---- */

void dn_messages_start(void);

/* Notes that something has gone to a peer, so that the end waits for it to arrive. */
void dn_messages_note(const dn_peer *peer);
/* Collective: returns when all such things have arrived. */
void dn_messages_flush(dn_comm *world);
/* These two give the number of errors. */
int dn_messages_report_unreceived(void);

/* ---- collectives.c ---- */

int dn_collectives_report_unmatched(void);
