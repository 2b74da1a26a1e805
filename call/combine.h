/* call/combine.h: turning the senders' headers into what the receiver declared.
 *
 * Every receiver folds the values itself, one after another. So an operation need not be associative, and
 * each receiver may have its own operation and start value. */
#pragma once

#include "method.h"

/* Uses up the headers' values. If `received` is NULL they are only checked. */
dunlin_failure *dn_combine(dn_header *headers, const dn_address *address, const dn_parameters *parameters,
                           dunlin_received *received);
