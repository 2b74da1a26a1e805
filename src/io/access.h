/* io/access.h: the user's reads and writes, and the file pointers.
 *
 * The standard's many calls differ in direction, in where they start, in whether all ranks take part, and in
 * how they end. The first three are a dn_access, and the last is the function:
 *
 *     dn_file_access(file, dn_all(dn_at(DN_WRITE, offset)), data, status)     is MPI_File_write_at_all */
#pragma once

#include "io/file.h"

typedef enum { DN_EXPLICIT, DN_INDIVIDUAL, DN_SHARED, DN_ORDERED } dn_positioning;

typedef struct {
    dn_direction direction;
    dn_positioning positioning;
    dn_count offset; /* if explicit: in etypes */
    bool collective; /* never set for DN_ORDERED, whose ranks share only the pointer */
} dn_access;

static inline dn_access dn_at(dn_direction direction, dn_count offset)
{
    return (dn_access){.direction = direction, .positioning = DN_EXPLICIT, .offset = offset};
}

static inline dn_access dn_by(dn_direction direction, dn_positioning positioning)
{
    return (dn_access){.direction = direction, .positioning = positioning};
}

static inline dn_access dn_all(dn_access access)
{
    access.collective = true;
    return access;
}

int dn_file_access(dn_file *file, dn_access access, const dn_buffer *data, MPI_Status *status);

/* Never waits for another rank, unless the access is ordered or, across nodes, at the shared pointer or
 * under io/central_lock.h. Failures of the system go to the request. */
int dn_file_start(dn_file *file, dn_access access, const dn_buffer *data, dn_request **request);

/* Split collectives. */
int dn_file_begin(dn_file *file, dn_access access, const dn_buffer *data);
int dn_file_end(dn_file *file, MPI_Status *status);

int dn_file_seek(dn_file *file, dn_count offset, int whence);
int dn_file_seek_shared(dn_file *file, dn_count offset, int whence);
int dn_file_get_position(const dn_file *file, MPI_Offset *offset);
int dn_file_get_position_shared(dn_file *file, MPI_Offset *offset);
int dn_file_get_byte_offset(const dn_file *file, dn_count offset, MPI_Offset *position);
