#include "runtime/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/error.h"
#include "base/wait.h"
#include "boot/boot.h"
#include "memory/huge_pages.h"
#include "p2p/network.h"

void dn_library_version(char *text, int *length)
{
    *length = snprintf(text, MPI_MAX_LIBRARY_VERSION_STRING, "Dunlin %s (MPI %d.%d, standard ABI %d.%d)",
                       DN_VERSION, MPI_VERSION, MPI_SUBVERSION, MPI_ABI_VERSION, MPI_ABI_SUBVERSION);
}

void dn_processor_name(char *name, int *length)
{
    struct utsname system;
    uname(&system);
    *length = snprintf(name, MPI_MAX_PROCESSOR_NAME, "%s", system.nodename);
}

double dn_wtime(void)
{
    return (double)dn_now() * 1e-9;
}

double dn_wtick(void)
{
    struct timespec resolution;
    clock_getres(CLOCK_MONOTONIC, &resolution);
    return (double)resolution.tv_nsec * 1e-9;
}

int dn_alloc_mem(MPI_Aint size, const dn_info *info, void **memory)
{
    if (size < 0)
        return dn_error(MPI_ERR_ARG, "size is %lld, but must not be negative", (long long)size);
    size_t alignment;
    dn_try(dn_info_alignment(info, &alignment));
    alignment = dn_max(alignment, dn_huge_pages_alignment((size_t)size));
    if (posix_memalign(memory, dn_max(alignment, DN_CACHE_LINE), (size_t)size) != 0)
        return dn_error(MPI_ERR_NO_MEM, "there is no room for %lld bytes", (long long)size);
    dn_huge_pages_advise(*memory, (size_t)size);
    return MPI_SUCCESS;
}

void dn_abort(int code)
{
    dn_network_flush_at_end();
    dn_warn("MPI_Abort was called with error code %d", code);
    dn_boot_abort(code);
}
