/* tools/languages.c: the user's place in a language whose calls leave no useful address on the stack. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "tools/source.h"

static dn_source_finder *_Atomic bindings_finder;

void dn_source_set_finder(dn_source_finder *finder)
{
    bindings_finder = finder;
}

/* CPython up to 3.12 exports the function with which it prints a crashed thread's stack. Unlike the rest of
 * its interface that needs no interpreter lock, which a waiting thread has let go of. */
static bool dump_python_stack(char *dump, size_t room)
{
    void *(*find_thread)(void) = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    void (*write_stack)(int descriptor, void *thread) = dlsym(RTLD_DEFAULT, "_Py_DumpTraceback");
    void *thread = find_thread && write_stack ? find_thread() : NULL;
    dn_descriptors_reserve_standard();
    int file = thread ? memfd_create("dunlin-stack", MFD_CLOEXEC) : -1;
    if (file < 0)
        return false;
    write_stack(file, thread);
    ssize_t size = pread(file, dump, room - 1, 0);
    close(file);
    dump[dn_max(size, 0)] = '\0';
    return size > 0;
}

static bool find_in_python(char *text, size_t room)
{
    char dump[2048], path[512], function[128];
    int line;
    if (!dump_python_stack(dump, sizeof dump) ||
        sscanf(dump, "%*[^\n] File \"%511[^\"]\", line %d in %127[^\n]", path, &line, function) != 3)
        return false;
    return snprintf(text, room, "%s:%d in %s", basename(path), line, function) > 0;
}

dn_site dn_site_of_this_call(dn_call call)
{
    dn_site site = {0};
    dn_source_finder *finder = bindings_finder;
    if ((finder ? finder : find_in_python)(site.file, sizeof site.file))
        return site;
    site = dn_site_of(call.address);
    return *site.file ? site : (dn_site){0}; /* code made at run time lies elsewhere in each process */
}
