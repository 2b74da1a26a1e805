/* base/error.h: describing an error once, where it is decided.
 *
 * An engine function returns MPI_SUCCESS or an error class. The words that go with the class wait in the
 * failing thread until the ABI raises the error, or until the next error replaces them. */
#pragma once

#include <mpi.h>

#include "base/compiler.h"

/* Records what went wrong, and gives `error_class`. An argument may be dn_error_detail(), to add to it. */
#define dn_error(error_class, ...) (dn_error_record(error_class, __VA_ARGS__), (error_class))

DN_COLD void dn_error_record(int error_class, const char *format, ...) DN_PRINTF(2, 3);

/* This thread's last error: its words ("" when there was none) and its class. */
const char *dn_error_detail(void);
int dn_error_last_class(void);

/* Returns from the calling function when `call` fails. */
#define dn_try(call)                   \
    do {                               \
        int dn_code = (call);          \
        if (dn_unlikely(dn_code != 0)) \
            return dn_code;            \
    } while (0)

/* One line on standard error, which starts with "Dunlin" and the rank. */
void dn_warn(const char *format, ...) DN_PRINTF(1, 2);

/* For what cannot be returned to a caller: warns, and ends the job. */
_Noreturn DN_COLD void dn_fatal(const char *format, ...) DN_PRINTF(1, 2);

/* Set at start-up: the rank in the world (-1 before), and the way to end the whole job. */
extern int dn_error_rank;
extern void (*dn_error_end_job)(int status);
