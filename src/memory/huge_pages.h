/* memory/huge_pages.h: putting large buffers on transparent huge pages.
 *
 * The kernel's single copy pins each page that it touches, so it is nearly three times as fast on huge ones.
 * Nothing here changes what memory means, and nothing is done where the system, the process or the mapping
 * has turned huge pages off.
 *
 * Any thread may call these. */
#pragma once

#include "base/compiler.h"

/* The alignment with which that much new memory has the most huge pages. 1 if it can have none. */
size_t dn_huge_pages_alignment(size_t bytes);

/* For new memory: the huge pages that lie wholly inside it are made so when they are first touched. */
void dn_huge_pages_advise(void *start, size_t bytes);

/* Counts a message from or to these bytes. A *frame* is the addresses that one huge page would have. One that
 * has carried enough messages is collapsed into a huge page, if all of it is resident already. That takes up
 * to some milliseconds, so a call does it for one frame at most. */
void dn_huge_pages_note_use(const void *start, size_t bytes);

/* Whether most of the bytes were on huge pages when that was last tried. */
bool dn_huge_pages_hold(const void *start, size_t bytes);
