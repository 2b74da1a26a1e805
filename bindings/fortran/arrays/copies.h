/* Packed copies of array sections, for the calls in which no datatype can describe a section: a reduction has
 * one type for two buffers, and other collectives have displacements.
 *
 * Only what MPI changed in a copy goes back to the section, since other operations that are pending may be
 * writing to the rest. Any thread may call these. */
#pragma once

#include "arrays/section.h"

typedef struct fortran_copy fortran_copy;

/* Adds a copy to the chain of one call's copies, which starts as NULL, and gives its packed data. */
void *fortran_copy_new(fortran_copy **chain, const fortran_section *section, bool is_written);

/* For a call that is over: delivers the copies and frees them. */
void fortran_copies_finish(fortran_copy *chain);

/* Keeps the copies for a request, which is named by its Fortran handle. */
void fortran_copies_keep(fortran_copy *chain, int request);

/* The number of requests that have copies. A thread sees those of the requests that it holds. */
extern atomic_int fortran_requests_with_copies;

bool fortran_has_copies(int request);

/* Takes the sections' present contents, before a persistent request starts. */
void fortran_take_copies(int request);

/* Writes what has arrived to the sections. After the last delivery the copies are gone. */
void fortran_deliver_copies(int request, bool is_last);

/* For the one copy of a partitioned request: says how many bytes apart its partitions start. The other two
 * then touch only the partitions that they name, since other threads may be at work on the rest. */
void fortran_copy_partition(fortran_copy *copy, dn_count partition_size);
void fortran_take_partitions(int request, int first, int last);
void fortran_deliver_partition(int request, int partition);
