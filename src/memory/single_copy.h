/* memory/single_copy.h: reading the private memory of another process on this node, through the kernel.
 *
 * Any thread may call these. */
#pragma once

#include "base/compiler.h"

/* What a process publishes so that others can read it. */
typedef struct {
    atomic_int pid;
    _Atomic uint64_t proof_address; /* of a word in its memory, which shows that `pid` is this process */
} dn_process_mark;

/* `proof` is a number that the readers know, and that no other process has. */
void dn_process_mark_set(dn_process_mark *mark, uint64_t proof);

/* False if the kernel refuses, or the pid is a stranger's, as it may be in another PID namespace. */
bool dn_process_mark_holds(const dn_process_mark *mark, uint64_t proof);

/* Lets the processes that this one's parent has started read it, also where Yama would forbid that. */
void dn_single_copy_allow(void);

/* False if the kernel refuses, which it can at any time, also after part of the copy. */
bool dn_single_copy(const dn_process_mark *source, void *to, uint64_t from, size_t bytes);
