/* rma/admission.h: the checks of a command, which comes from another process and is not trusted. */
#pragma once

#include "rma/command.h"

/* Reads the command at the start of a message. Fails unless its sizes fit its kind and the message. */
int dn_command_read(const void *message, size_t size, dn_command *command);

typedef struct {
    bool is_refused;  /* it lies outside the window */
    dn_buffer memory; /* empty if it is refused */
    size_t bytes;     /* that the origin means to move */
} dn_admitted;

/* For an access whose turn has come. Fails if it makes no sense. */
int dn_command_admit(const dn_command *command, const dn_target *origin, dn_admitted *access);
