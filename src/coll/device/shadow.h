/* Copies of a device's buffers in the host's memory, and the steps that fill and empty them. */
#pragma once

#include "coll/shm/offer.h"

typedef struct {
    dn_buffer original, copy; /* the same, if the original needs no shadow */
} dn_shadow;

static inline dn_shadow dn_no_shadow(void)
{
    return (dn_shadow){dn_no_data(), dn_no_data()};
}

/* Makes each run of a persistent schedule wait for the program's work on the device. Either may be NULL. */
void dn_schedule_await_program(dn_schedule *schedule, dn_device *one, dn_device *other);

/* Laid out like the original. One that an offer will most likely make needless takes no pinned memory. */
dn_shadow dn_shadow_like(dn_schedule *schedule, dn_buffer original, const dn_offer *offer);

/* If a row on a device has blocks that lie end to end, this turns it into a row over their shadow.
 * `own` may be NULL; if it is this rank's block of the row, it stays that. */
dn_shadow dn_shadow_row(dn_schedule *schedule, dn_row *row, int count, dn_buffer *own);

/* With an offer, these copy only if it is declined. */
void dn_schedule_fetch(dn_schedule *schedule, dn_shadow shadow, const dn_offer *offer);
void dn_schedule_store(dn_schedule *schedule, dn_shadow shadow, const dn_offer *offer);
