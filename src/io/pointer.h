/* io/pointer.h: the shared file pointer, in etypes.
 *
 * On one node it is a word of the file's shared memory. Across nodes it is the one word of a window at
 * rank 0, which must then make progress for another rank to reach it. */
#pragma once

#include "io/file.h"

/* Collective, for a file across nodes. Withdrawing accepts any file. */
int dn_shared_pointer_register(dn_file *file);
int dn_shared_pointer_withdraw(dn_file *file);

/* Any thread may call these. Adding is atomic, and gives the value from before. */
int dn_shared_pointer_add(dn_file *file, dn_count etypes, dn_count *before);
int dn_shared_pointer_set(dn_file *file, dn_count etype);
