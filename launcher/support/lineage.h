/* support/lineage.h: which processes descend from which.
 *
 * mpiexec adopts the orphans of its ranks, so whatever they start remains its descendant. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    char state; /* the kernel's letter, or 0 if there is no such process */
    pid_t parent;
} process_facts;

process_facts process_facts_of(pid_t process);

/* False too if the process has ended. */
bool descends_from(pid_t process, pid_t ancestor);

/* Whether a process id that a rank has named is safe to signal. It may have been reused since, or be of
 * another namespace. */
bool is_our_descendant(pid_t process);
