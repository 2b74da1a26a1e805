/* tools/source.h: where the user's program called MPI.
 *
 * There are three steps, each dearer than the last: find the call on the stack (microseconds), turn its
 * address into a site that means the same in other processes (microseconds), and look sites up in their
 * files' debugging information (tens of milliseconds for each file). So gather sites, drop the repeats, and
 * look them up in one process.
 *
 * Any thread may call these. They need nothing but base/, so mpiexec uses them too. */
#pragma once

#include "base/compiler.h"

typedef struct {
    const char *function; /* "Recv" for MPI_Recv, for as long as its library is loaded; "" if not known */
    const void *address;  /* to which the call returns, outside Dunlin's libraries; NULL if not known */
} dn_call;

/* The innermost MPI call that this thread is in. */
dn_call dn_call_find(void);

/* Whether code lies in one of Dunlin's libraries. */
bool dn_address_is_ours(const void *address);

/* Plain bytes, with no stray ones: a site may be sent, and compared with memcmp. All zero if not known. */
typedef struct {
    uint64_t address; /* within the calling instruction, as the file numbers it */
    char file[376];   /* the program or library; "" for code that was made at run time */
} dn_site;

dn_site dn_site_of(const void *return_address);

/* The site of the call that this thread is in. In Python, Java or C# that may take a millisecond or more, and
 * gives a site without an address, whose `file` is the finished text. It is in languages.c, and not for
 * mpiexec. */
dn_site dn_site_of_this_call(dn_call call);

/* Writes the calling thread's place in the user's program into `text`, which is zeroed, or gives false. The
 * Java and .NET bindings each set one, if they find this function. */
typedef bool dn_source_finder(char *text, size_t room);
void dn_source_set_finder(dn_source_finder *finder);

/* "ring.c:12 in main"; without debugging information "main (ring+0x11c8)"; outside all symbols, or
 * without binutils, "ring+0x11c8". */
typedef struct {
    char text[256];
} dn_location;

void dn_sites_locate(size_t count, const dn_site sites[], dn_location locations[]);
