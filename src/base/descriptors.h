/* base/descriptors.h: keeps Dunlin's descriptors from being taken for standard input, output or error.
 *
 * A new descriptor gets the lowest free number. If the program has closed its standard output, that is 1, and
 * whatever it prints would land in shared memory, a file or a socket. */
#pragma once

/* Call it before opening a descriptor that is written to or stays open, and before calling a library that
 * does. It puts a placeholder in each of the numbers 0, 1 and 2 that is free. Using one fails as it would if
 * it were closed, and programs that this one runs do not inherit it. Any thread may call it. */
void dn_descriptors_reserve_standard(void);
