/* rma/origin.h: turning accesses and locks into commands, for a target whose memory is not mapped.
 *
 * Issuing waits only while too much is in flight to that target. Any thread may call these.
 *
 * The bytes of a contiguous put or get go by the network's RMA instead, where the target has registered its
 * memory. That keeps no order with commands, which the standard asks for only across a flush, a lock or an
 * unlock. On an oversubscribed node, the kernel may copy them, so that the target need not have a core. */
#pragma once

#include "rma/access.h"

/* Gives any target its first reach, unless it has one. That maps a member of the domain, which may fail.
 * Another is asked for its shape if there is something to learn, but nobody waits for the answer. */
int dn_origin_contact(dn_target *target);

/* For an access that has been checked, and moves something. If it fails, its request is left alone. */
int dn_origin_access(const dn_rma_access *access);

/* `values` is as for dn_update_swap. */
int dn_origin_swap(const dn_rma_access *access, const void *values);

/* These two are for a target outside the domain. The timeout is as in dn_claim. */
int dn_origin_lock(dn_target *target, bool exclusive, int64_t timeout, bool *is_granted);

/* The lock is given up after the accesses so far, and by the end of the next flush. */
int dn_origin_unlock(dn_target *target, bool exclusive);
