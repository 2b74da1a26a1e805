/* call/combine.h: turning the senders' values into what the receiver declared.
 *
 * Every receiver folds the values itself, one after another. So an operation need not be associative, and
 * each receiver may have its own operation and start value. */
#pragma once

#include "mail.h"
#include "method.h"

/* Uses up the mail, also if it fails. `plans` has one for each parameter that is an array, at its index. */
dunlin_failure *dn_combine(dn_mail *mail, const dn_parameters *parameters, dn_plan *const *plans,
                           dunlin_received *received);
