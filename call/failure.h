/* call/failure.h: making failures, and their form in a header. Nothing here calls MPI.
 *
 *     failure = number cause, number side, number rank + 1, number earlier, string method, string message */
#pragma once

#include "bytes.h"

#include <dunlin/call.h>

/* Where a failure arose. */
typedef struct {
    dunlin_side side;
    int rank;
    const char *method;
} dn_failure_origin;

/* A failure with no origin yet. */
DN_PRINTF(2) dunlin_failure *dn_failure(dunlin_cause cause, const char *format, ...);

/* The same with this message, which it frees. */
dunlin_failure *dn_failure_from_text(dunlin_cause cause, dn_bytes *text);

/* What the other clients hear of one that has given a call up for this cause. */
dunlin_failure *dn_failure_given_up(dunlin_cause cause);

/* Replaces a failure with no origin by one whose message starts with these words. NULL stays NULL. */
DN_PRINTF(2) dunlin_failure *dn_failure_prefix(dunlin_failure *failure, const char *format, ...);

/* A copy of one failure, with at most so many bytes of its method and of its message. */
dunlin_failure *dn_failure_copy(const dunlin_failure *failure, int most);

/* Replaces each failure of the list by one that arose at `origin`. One that has an origin already, because a
 * method passed on the failure of a call of its own, becomes that method's failure. */
dunlin_failure *dn_failure_at(dn_failure_origin origin, dunlin_failure *list);

/* Replaces each failure of the list by one that says that it arose in an earlier call. */
dunlin_failure *dn_failure_postpone(dunlin_failure *list);

dunlin_failure *dn_failure_join(dunlin_failure *list, dunlin_failure *more);

/* Adds the list to `bytes`, and frees it. */
void dn_failure_write(dn_bytes *bytes, dunlin_failure *list);

/* Reads failures up to the end of the bytes. False, with an empty list, if they are malformed. */
bool dn_failure_read(dn_cursor bytes, dunlin_failure **list);
