/* boot/handover.h: passing a descriptor to other processes of this user on this node.
 *
 * It travels over an abstract Unix socket, so nothing is left in the file system, and each side checks that
 * the other belongs to the same user. The giver opens a handover, tells the takers its address (in a
 * broadcast, say), and gives; each taker takes. Giving and taking block without making MPI progress, so call
 * them only when the address is already on its way to every taker. Any thread may call these. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t address; /* never 0, so 0 can tell the takers that the giver failed */
    int listener;
} dn_handover;

int dn_handover_open(dn_handover *handover);

/* Returns when `takers` processes have been sent a copy of `descriptor`. Closes the handover, even on
 * failure. */
int dn_handover_give(dn_handover *handover, int descriptor, int takers);

/* The new descriptor is close-on-exec and belongs to the caller. */
int dn_handover_take(uint64_t address, int *descriptor);
