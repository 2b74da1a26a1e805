/* rma/admission.h: a server's checks of an active message, which comes from another process and is not
 * trusted. */
#pragma once

#include "rma/active_message.h"

/* The window that a message of `size` bytes is an active message for. Fails if it is not one that an origin
 * sends. */
int dn_am_find_window(const dn_am *am, size_t size, dn_window **window);

/* For an access whose turn has come. `described` is its target queue's datatype, or NULL. Fails if the access
 * makes no sense; one that does may still lie outside the window. */
int dn_am_find_memory(const dn_am *am, dn_window *window, dn_type *described, dn_buffer *memory);

/* Whether all the bytes that an access concerns are in this rank's part of the window. */
bool dn_am_is_in_range(const dn_am *am, dn_window *window, const dn_buffer *memory);
