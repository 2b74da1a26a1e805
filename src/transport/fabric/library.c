/* transport/fabric/library.c: loading libfabric, and the environment in which its providers start. */
#include "transport/fabric/library.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "boot/boot.h"

dn_libfabric_functions dn_libfabric;
bool dn_libfabric_has_newer_tcp;

/* ---- The environment ----
 *
 * setenv may free the array that another thread's getenv is reading. So the array is replaced by a copy, and
 * neither is ever freed. */

enum { MOST_CHANGES = 8, CLASSIC_SIGNALS = 32 };

/* Each is "NAME=value", or NULL for a variable that is not set. */
typedef struct {
    const char *name;
    char *before, *during;
} change;

static change changes[MOST_CHANGES];
static int change_count;

/* Keeps a leak checker from reporting what another thread may still be reading. */
static void *allocate_for_good(size_t bytes)
{
    static void **latest;
    void **block = dn_allocate(sizeof *block + bytes);
    *block = latest;
    latest = block;
    return block + 1;
}

static bool is_entry_of(const char *entry, const char *name)
{
    return strncmp(entry, name, strlen(name)) == 0 && entry[strlen(name)] == '=';
}

static const change *change_of(const char *entry)
{
    for (const change *each = changes; each < changes + change_count; each++)
        if (is_entry_of(entry, each->name))
            return each;
    return NULL;
}

static void replace_environment(bool is_opening)
{
    size_t length = 0, used = 0;
    while (environ && environ[length])
        length++;
    char **copy = allocate_for_good((length + MOST_CHANGES + 1) * sizeof *copy);
    for (size_t i = 0; i < length; i++)
        if (!change_of(environ[i]))
            copy[used++] = environ[i];
    for (const change *each = changes; each < changes + change_count; each++)
        if (is_opening || each->before)
            copy[used++] = is_opening ? each->during : each->before;
    copy[used] = NULL;
    /* Release: a thread that reads the new array sees its entries. */
    __atomic_store_n(&environ, copy, __ATOMIC_RELEASE);
}

static void impose(const char *name, const char *value)
{
    size_t size = strlen(name) + strlen(value) + sizeof "=";
    char *before = getenv(name), *during = allocate_for_good(size);
    snprintf(during, size, "%s=%s", name, value);
    changes[change_count++] = (change){name, before ? before - strlen(name) - 1 : NULL, during};
}

static void suggest(const char *name, const char *value)
{
    if (!getenv(name) && *value)
        impose(name, value);
}

const char *dn_libfabric_variable(const char *name)
{
    for (const change *each = changes; each < changes + change_count; each++)
        if (strcmp(each->name, name) == 0)
            return each->before ? each->before + strlen(name) + 1 : "";
    const char *value = getenv(name);
    return value ? value : "";
}

/* ---- What libfabric is told ---- */

/* Over verbs each peer takes 256 entries of one completion queue, or 16 KiB. The least leaves room for jobs
 * that connect later, and still fits Soft-RoCE's longest queue. With the most, a million entries would have
 * to be unread before one is lost. */
int dn_libfabric_expected_peers(void)
{
    enum { LEAST = 64, MOST = 4096 };
    return dn_min(dn_max(dn_boot.size, LEAST), MOST);
}

/* Release 1.17 has two providers of TCP, and the one that it calls "net" is "tcp" from 1.18 on. The older
 * makes a further system call for each message, which adds half to the latency. So here too "tcp" means the
 * newer. */
static void prefer_newer_tcp(void)
{
    const char *wanted = dn_libfabric_variable("FI_PROVIDER");
    dn_libfabric_has_newer_tcp =
        dn_libfabric.version() == FI_VERSION(1, 17) && (!*wanted || strcmp(wanted, "tcp") == 0);
    if (!dn_libfabric_has_newer_tcp)
        return;
    suggest("FI_NET_IFACE", dn_libfabric_variable("FI_TCP_IFACE"));
    suggest("FI_NET_PORT_LOW_RANGE", dn_libfabric_variable("FI_TCP_PORT_LOW_RANGE"));
    suggest("FI_NET_PORT_HIGH_RANGE", dn_libfabric_variable("FI_TCP_PORT_HIGH_RANGE"));
    if (*wanted)
        impose("FI_PROVIDER", "net,tcp");
}

/* What tells a provider's cache of registrations that memory has changed. The default, "memhooks", patches
 * the C library and misses any other system call: the card then sends pages that the program no longer has.
 * "userfaultfd" misses nothing, but before release 2 the program hangs on memory that realloc has grown.
 * Where the kernel refuses it, libfabric does without the cache. */
static const char *safe_monitor(void)
{
    return dn_libfabric.version() >= FI_VERSION(2, 0) ? "userfaultfd" : "disabled";
}

static void set_variables(void)
{
    char peers[16];
    snprintf(peers, sizeof peers, "%d", dn_libfabric_expected_peers());
    suggest("FI_UNIVERSE_SIZE", peers);
    /* Over TCP, this layer would otherwise set aside 64 MiB in each process. */
    suggest("FI_OFI_RXM_MSG_RX_SIZE", "128");
    suggest("FI_MR_CACHE_MONITOR", safe_monitor());
    prefer_newer_tcp();
    replace_environment(true);
}

/* ---- Opening ---- */

/* Some providers take over signals, which would break a JVM or a debugger. */
static struct sigaction handlers[CLASSIC_SIGNALS];

int dn_libfabric_begin_opening(void)
{
    for (int number = 1; number < CLASSIC_SIGNALS; number++)
        sigaction(number, NULL, &handlers[number]);
    void *handle = dlopen("libfabric.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return dn_error(MPI_ERR_OTHER, "reaching other machines needs libfabric: %s", dlerror());
    *(void **)&dn_libfabric.getinfo = dlsym(handle, "fi_getinfo");
    *(void **)&dn_libfabric.dupinfo = dlsym(handle, "fi_dupinfo");
    *(void **)&dn_libfabric.freeinfo = dlsym(handle, "fi_freeinfo");
    *(void **)&dn_libfabric.fabric = dlsym(handle, "fi_fabric");
    *(void **)&dn_libfabric.strerror = dlsym(handle, "fi_strerror");
    *(void **)&dn_libfabric.version = dlsym(handle, "fi_version");
    set_variables();
    return MPI_SUCCESS;
}

void dn_libfabric_end_opening(void)
{
    if (change_count > 0)
        replace_environment(false);
    change_count = 0;
    struct sigaction now;
    for (int number = 1; number < CLASSIC_SIGNALS; number++)
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != handlers[number].sa_handler)
            sigaction(number, &handlers[number], NULL);
}

const char *dn_libfabric_explain(long number)
{
    return dn_libfabric.strerror((int)labs(number));
}
