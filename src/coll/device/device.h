/* A rank's part in a collective, when one of its buffers is on a device. Each function stands in for its
 * namesake in choose.h, and the other ranks need not know: any of them may have host buffers.
 *
 * Messages and posts take a device's buffers as they are, at some microseconds a piece. So reductions and
 * rows of small blocks work on a shadow in the host's memory instead, which is copied as a whole (shadow.h).
 * Large data within one team goes from device to device, if all members offer that (coll/shm/offer.h). */
#pragma once

#include "coll/schedule.h"

void dn_device_bcast(dn_schedule *schedule, dn_buffer data, int root);
void dn_device_gather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks, int root);
void dn_device_scatter(dn_schedule *schedule, const dn_row *blocks, dn_buffer mine, int root);
void dn_device_allgather(dn_schedule *schedule, const dn_buffer *mine, const dn_row *blocks);
void dn_device_alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive);
void dn_device_neighbor_exchange(dn_schedule *schedule, const dn_row *send, const dn_row *receive);

void dn_device_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root);
void dn_device_allreduce(dn_schedule *schedule, const dn_buffer *mine, const dn_buffer *result);
void dn_device_scan(dn_schedule *schedule, dn_buffer mine, dn_buffer result, bool inclusive);
void dn_device_reduce_scatter(dn_schedule *schedule, const dn_slices *mine, dn_buffer result);
