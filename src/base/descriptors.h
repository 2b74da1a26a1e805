/* base/descriptors.h: what to take care of before making a file. */
#pragma once

#include <stddef.h>

/* A new descriptor gets the lowest free number. If the program has closed its standard output, that is 1, and
 * whatever it prints would land in shared memory, a file or a socket.
 *
 * So call this before opening a descriptor that is written to or stays open, and before calling a library
 * that does. It puts a placeholder in each of the numbers 0, 1 and 2 that is free. Using one fails as it
 * would if it were closed, and programs that this one runs do not inherit it. Any thread may call it. */
void dn_descriptors_reserve_standard(void);

/* In bytes, as `ulimit -f` has it. It holds for files in memory too, and going past it raises a signal. */
size_t dn_largest_file(void);
