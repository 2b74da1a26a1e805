/* What a program can ask about the library and the node; clocks; memory; aborting. */
#pragma once

#include <mpi.h>

#include "object/info.h"

void dn_library_version(char *text, int *length);
void dn_processor_name(char *name, int *length);

/* Seconds on this node's monotonic clock. */
double dn_wtime(void);
double dn_wtick(void);

/* Honours the hint mpi_minimum_memory_alignment. Give the memory back with free(). */
int dn_alloc_mem(MPI_Aint size, const dn_info *info, void **memory);

_Noreturn void dn_abort(int code);
