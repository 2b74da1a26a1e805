/* call/directory.h: finding out who has what, where a sender or a receiver has a list. Nothing here calls
 * MPI.
 *
 * Each server is the directory of an even range of an array's indices. It gets the entries of all lists that
 * fall there, and knows all grids. For each element that passes between two ranks of which one has a list, it
 * gives both a match. They take the directories' matches in rank order, so they agree on the sequence.
 *
 *     entries = { number parameter, number index, number position }
 *     matches = { number parameter, number rank of the other, number position }
 *
 * A parameter's number counts through the arguments, and on through the results. */
#pragma once

#include "cover.h"

/* Adds each of a list's entries to the bytes for its directory. */
void dn_entries_write(const dunlin_part *list, int parameter, dn_bytes *directories, int servers);

/* One group's share in a match, with one item for each of its ranks. */
typedef struct {
    dn_parts parts;
    const dn_cursor *entries;
    const int *parameters; /* under which its entries stand */
    dn_bytes *matches;
} dn_directory_side;

/* Adds the matches, under this parameter. The parts have one shape. */
dunlin_failure *dn_directory_match(const dn_directory_side *senders, const dn_directory_side *receivers,
                                   int parameter);

/* The three numbers of an entry or a match. */
typedef struct {
    uint64_t parameter, key, position;
} dn_directory_record;

bool dn_directory_take(dn_cursor *bytes, dn_directory_record *record);
