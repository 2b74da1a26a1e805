/* memory/single_copy.h: reading and writing the private memory of another process on this node, through the
 * kernel.
 *
 * Any thread may call these. */
#pragma once

#include "base/compiler.h"

/* What a process publishes so that others can reach it. */
typedef struct {
    atomic_int pid;
    /* Of a word in its memory, which shows that `pid` is this process. 0 if it wants to be left alone. */
    _Atomic uint64_t proof_address;
} dn_process_mark;

/* `proof` is a number that the others know, and that no other process has. */
void dn_process_mark_set(dn_process_mark *mark, uint64_t proof);

/* False if the kernel refuses, or the pid is a stranger's, as it may be in another PID namespace. Also false
 * if either process runs under Valgrind. */
bool dn_process_mark_holds(const dn_process_mark *mark, uint64_t proof);

/* Lets the processes that this one's parent has started reach it, also where Yama would forbid that. */
void dn_single_copy_allow(void);

typedef struct {
    bool is_write; /* from here to there */
    char *here;
    uint64_t there;
    size_t size;
} dn_single_copy;

/* Gives 0, or the kernel's errno. That can come at any time, also after part of the copy. EFAULT concerns
 * only these addresses, such as those of a driver's mapping. */
int dn_single_copy_run(const dn_process_mark *other, dn_single_copy copy);
