/* rma/in_flight.h: following what this process has issued to a target, until it is complete.
 *
 * A command that is no question leaves no record: the next answer shows that it has been served. A *transfer*
 * is data that moves outside commands, as a message or by the network's RMA.
 *
 * A window lists the targets that have anything in flight, so a flush of all looks at no others. */
#pragma once

#include "rma/command.h"

/* What to do with an answer. */
typedef struct {
    dn_buffer result; /* takes the data, from its packed byte `first` on; no type if there is none */
    size_t first, bytes;
    dn_request *request; /* to complete, or NULL */
} dn_expected;

/* ---- With the window's `issuing` held ---- */

/* Sends a command with its data, which starts at the packed byte `command->first` of `data`. `expected` is
 * NULL unless it is a question. */
void dn_in_flight_issue(dn_target *target, dn_command *command, const dn_buffer *data,
                        const dn_expected *expected);

/* Asks for the target's shape, which sets its reach when it comes. */
void dn_in_flight_measure(dn_target *target);

/* These start the transfer of a command's long data. `owned` is NULL, or freed at the end. */
void dn_in_flight_send(dn_target *target, const dn_buffer *data, void *owned, dn_request *request);
void dn_in_flight_receive(dn_target *target, const dn_buffer *result, dn_request *request);

/* False, with nothing started, if the network refuses the local bytes. */
bool dn_in_flight_use_rma(dn_target *target, dn_rma_direction direction, void *here, dn_count offset,
                          size_t bytes, dn_request *request);

/* ---- With dn_am_lock held ---- */

/* Fails if nothing was asked that it could answer. */
int dn_in_flight_take_answer(dn_target *target, unsigned refusals, const char *data, size_t bytes);

/* ---- With neither ---- */

/* Programs repeat their bursts. This is true if the last one ended with a flush that asked the target, after
 * as many accesses. An access that asks for its own answer then saves that flush a command. */
bool dn_in_flight_count_access(dn_target *target);

/* Flushes do this themselves. */
void dn_in_flight_end_burst(dn_target *target, dn_burst_ending ending);

/* Whether this burst so far, and the last, have at most so many accesses. */
bool dn_in_flight_burst_is_within(const dn_target *target, unsigned accesses);

/* Whether all that was issued is known to be complete. */
static inline bool dn_in_flight_is_quiet(const dn_target *target)
{
    const dn_in_flight *in_flight = &target->in_flight;
    return in_flight->answered == in_flight->issued && in_flight->finished == in_flight->started;
}

/* Waits while too much is in flight to the target. */
int dn_in_flight_await_room(const dn_target *target);

/* Waits until no question is open, or for the transfers by RMA so far. */
int dn_in_flight_await_answers(const dn_target *target, const char *action);
int dn_in_flight_await_rma(const dn_target *target);

/* Waits until what was issued has been served; or with `locally`, until its buffers are free. Fails when a
 * target has refused an access that had no request to say so. */
int dn_in_flight_flush(dn_target *target, bool locally);
int dn_in_flight_flush_all(dn_window *window, bool locally);

/* The error of an access that a target has refused. */
int dn_error_out_of_range(const dn_target *target);
