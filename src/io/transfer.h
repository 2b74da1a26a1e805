/* io/transfer.h: one rank's read or write, from its buffer to its status.
 *
 *     dn_transfer_measure, dn_transfer_place, then dn_transfer_alone or io/collective.h,
 *     then dn_transfer_finish
 *
 * When one of the first two fails, the transfer is empty, and can still take part in a collective call. */
#pragma once

#include "io/converter.h"
#include "io/system.h"
#include "io/view.h"

typedef struct dn_file dn_file;

typedef struct {
    dn_file *file;
    dn_direction direction;
    dn_buffer data;          /* the user's */
    dn_count etypes;         /* the size of the data in the view */
    dn_converter *converter; /* NULL if the packed data is what the file has */
    dn_stretch stretch;      /* of the view */
    dn_transferred outcome;
} dn_transfer;

/* The position at which a read or write stopped short, and the system's reason. */
typedef struct {
    dn_count position;
    int reason;
} dn_stop;

#define DN_NO_STOP ((dn_stop){INT64_MAX, 0})

/* For a transfer whose first three members are set, and the rest zero. */
int dn_transfer_measure(dn_transfer *transfer);

/* Says at which etype of the view it starts. */
int dn_transfer_place(dn_transfer *transfer, dn_count etype);

/* Moves the data without the other ranks. */
void dn_transfer_alone(dn_transfer *transfer);

/* The same in steps, between which a progress hook lets other work go on. False after the last. */
bool dn_transfer_step_alone(dn_transfer *transfer);

/* These two copy a part of the stretch: from the user's buffer for a write, and to it for a read. Each part
 * follows the last. They give what they have copied, which falls short once a conversion has failed. */

/* The other side is memory that mirrors the file from `position` on. */
dn_stretch dn_transfer_copy(const dn_transfer *transfer, dn_stretch part, void *mirror, dn_count position);

/* The other side has the part without its gaps. */
dn_stretch dn_transfer_copy_packed(const dn_transfer *transfer, dn_stretch part, void *packed);

/* Sets the outcome of a transfer whose bytes others have moved. */
void dn_transfer_stop_at(dn_transfer *transfer, dn_stop stop);

/* Ends the conversion, and reports the outcome. */
int dn_transfer_finish(dn_transfer *transfer, MPI_Status *status);
