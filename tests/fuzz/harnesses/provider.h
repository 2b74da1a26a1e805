/* A libfabric.so.1 with one provider, which passes for TCP and has no network: what is sent goes nowhere. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Completes the oldest receive that is posted. */
void provider_deliver(const void *bytes, size_t size);

/* While this is set, it asks for each send and read to be tried again. */
extern bool provider_is_busy;

/* Set this before the network starts, to have it take long packets in two parts. Nobody is shown those. */
extern bool provider_can_gather;

/* If they are set, one is shown each packet that is sent, and the other is called when there is nothing to
 * complete. */
extern void (*provider_on_send)(const void *packet);
extern void (*provider_on_idle)(void);
