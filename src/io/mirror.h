/* io/mirror.h: the system calls of a two-phase transfer, on memory that mirrors a part of the file. */
#pragma once

#include "io/transfer.h"

typedef struct {
    dn_file *file;
    char *bytes;
    dn_count position, size;
} dn_mirror;

/* Reads what the mirror has of the positions [low, high). */
dn_stop dn_mirror_load(dn_mirror mirror, dn_count low, dn_count high);

/* Gives the first byte from `at` on that is marked, or that is not; or else the mirror's size. */
typedef dn_count dn_mark_finder(const void *marks, dn_count at, bool marked);

/* Writes the marked bytes, and no others. */
dn_stop dn_mirror_store(dn_mirror mirror, const void *marks, dn_mark_finder *find);
