#include "object/memory_kinds.h"

#include <string.h>

#include "base/memory.h"
#include "boot/ticket.h"
#include "memory/device/device.h"

static bool lists(const char *list, const char *item)
{
    size_t length = strlen(item);
    for (const char *at = list; at && (at = strstr(at, item)); at++)
        if ((at == list || strchr(", ", at[-1])) && strchr(", ", at[length]))
            return true;
    return false;
}

/* A kind with a restrictor is named only if it was asked for. */
void dn_memory_kinds_report(dn_info *info, const char *requested)
{
    static const struct {
        const char *kind, *name;
    } restricted[] = {
        {"mpi", "mpi:alloc_mem"}, {"mpi", "mpi:win_allocate"}, {"mpi", "mpi:win_allocate_shared"},
        {"cuda", "cuda:host"},    {"cuda", "cuda:device"},     {"cuda", "cuda:managed"}};
    if (!requested)
        requested = getenv(DN_MEMORY_KINDS_VARIABLE);
    char *granted = dn_duplicate_text(dn_supports_cuda() ? "mpi,system,cuda" : "mpi,system");
    for (size_t i = 0; i < dn_length_of(restricted); i++)
        if (lists(requested, restricted[i].name) && lists(granted, restricted[i].kind)) {
            char *fewer = granted;
            granted = dn_format_text("%s,%s", fewer, restricted[i].name);
            free(fewer);
        }
    dn_info_put(info, DN_MEMORY_KINDS_KEY, granted);
    free(granted);
}
