/* transport/fabric/provider.c: loading libfabric, and choosing a provider and its interfaces. */
#include "transport/fabric/provider.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "transport/fabric/sockets.h"

/* The oldest interface that has all that is used here. Every later library serves it. */
#define INTERFACE_VERSION FI_VERSION(1, 9)

bool dn_ofi_is_tcp, dn_ofi_is_stream;

static bool wants_newer_tcp;

/* The rest of libfabric is reached through the objects that these make. */
static struct {
    __typeof__(fi_getinfo) *getinfo;
    __typeof__(fi_dupinfo) *dupinfo;
    __typeof__(fi_freeinfo) *freeinfo;
    __typeof__(fi_fabric) *fabric;
    __typeof__(fi_strerror) *strerror;
    __typeof__(fi_version) *version;
} library;

const char *dn_provider_explain(long number)
{
    return library.strerror((int)labs(number));
}

static int load(void)
{
    void *handle = dlopen("libfabric.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return dn_error(MPI_ERR_OTHER, "reaching other machines needs libfabric: %s", dlerror());
    *(void **)&library.getinfo = dlsym(handle, "fi_getinfo");
    *(void **)&library.dupinfo = dlsym(handle, "fi_dupinfo");
    *(void **)&library.freeinfo = dlsym(handle, "fi_freeinfo");
    *(void **)&library.fabric = dlsym(handle, "fi_fabric");
    *(void **)&library.strerror = dlsym(handle, "fi_strerror");
    *(void **)&library.version = dlsym(handle, "fi_version");
    return MPI_SUCCESS;
}

/* Nothing is asked for that a provider would have to emulate: no tags, no atomics and no order. */
static struct fi_info *new_hints(void)
{
    struct fi_info *hints = library.dupinfo(NULL);
    if (!hints)
        dn_fatal("libfabric has run out of memory");
    hints->caps = FI_MSG | FI_RMA;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode =
        FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    return hints;
}

static bool is_named(const struct fi_info *info, const char *name)
{
    return strcmp(info->fabric_attr->prov_name, name) == 0;
}

static bool is_tcp(const struct fi_info *info)
{
    return is_named(info, "tcp") || is_named(info, "tcp;ofi_rxm") || is_named(info, "net") ||
           is_named(info, "net;ofi_rxm");
}

/* Asking for FI_REMOTE_COMM would rule out loopback as well as the providers of shared memory. EFA's direct
 * fabric cannot send a long packet. */
static const struct fi_info *next_usable(const struct fi_info *info)
{
    while (info && (is_named(info, "shm") || is_named(info, "sm2") || (is_tcp(info) && !info->src_addr) ||
                    strcmp(info->fabric_attr->name, "efa-direct") == 0))
        info = info->next;
    return info;
}

/* A name such as "tcp;ofi_rxm" is a provider under a layer, which is slower where it is not needed. */
static const struct fi_info *choose(const struct fi_info *first)
{
    const char *name = first->fabric_attr->prov_name;
    if (is_tcp(first) && wants_newer_tcp)
        name = "net";
    size_t length = strcspn(name, ";");
    for (const struct fi_info *info = first; info; info = next_usable(info->next))
        if (strncmp(info->fabric_attr->prov_name, name, length) == 0 && !info->fabric_attr->prov_name[length])
            return info;
    return first;
}

static void add_rail(dn_provider *provider, const struct fi_info *chosen, const struct fi_info *interface)
{
    struct fi_info *rail = library.dupinfo(chosen);
    if (!rail)
        dn_fatal("libfabric has run out of memory");
    if (interface != chosen)
        memcpy(rail->src_addr, interface->src_addr, rail->src_addrlen);
    /* Some providers set aside a buffer for each entry of this queue. */
    rail->rx_attr->size = dn_min(rail->rx_attr->size, (size_t)4 * DN_RECEIVES_POSTED);
    provider->rails[provider->rail_count++] = rail;
}

static bool is_new_interface(const dn_provider *provider, const struct fi_info *chosen,
                             const struct fi_info *info)
{
    if (!is_named(info, chosen->fabric_attr->prov_name) || info->addr_format != chosen->addr_format ||
        info->src_addrlen != chosen->src_addrlen || !info->src_addr || dn_address_is_loopback(info->src_addr))
        return false;
    for (int rail = 0; rail < provider->rail_count; rail++)
        if (memcmp(provider->rails[rail]->src_addr, info->src_addr, info->src_addrlen) == 0)
            return false;
    return true;
}

/* Nobody can tell beforehand which of a node's addresses its peers can reach, so TCP listens on several.
 */
static void add_rails(dn_provider *provider, const struct fi_info *offers)
{
    const struct fi_info *chosen = choose(next_usable(offers));
    dn_ofi_is_tcp = is_tcp(chosen);
    dn_ofi_is_stream = dn_ofi_is_tcp && !strchr(chosen->fabric_attr->prov_name, ';');
    for (const struct fi_info *info = offers; info && dn_ofi_is_tcp; info = info->next)
        if (provider->rail_count < DN_MOST_RAILS && is_new_interface(provider, chosen, info))
            add_rail(provider, chosen, info);
    if (provider->rail_count == 0)
        add_rail(provider, chosen, chosen);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

/* Release 1.17 has two providers of TCP, and the one that it calls "net" is "tcp" from 1.18 on. The older
 * makes a further system call for each message, which adds half to the latency. So here too "tcp" means the
 * newer. */
static int get_offers(const struct fi_info *hints, struct fi_info **offers)
{
    static const char *const twins[][2] = {{"FI_TCP_IFACE", "FI_NET_IFACE"},
                                           {"FI_TCP_PORT_LOW_RANGE", "FI_NET_PORT_LOW_RANGE"},
                                           {"FI_TCP_PORT_HIGH_RANGE", "FI_NET_PORT_HIGH_RANGE"}};
    bool is_asked_for = strcmp(variable("FI_PROVIDER"), "tcp") == 0;
    wants_newer_tcp = library.version() == FI_VERSION(1, 17) && (is_asked_for || !*variable("FI_PROVIDER"));
    for (size_t i = 0; wants_newer_tcp && i < dn_length_of(twins); i++)
        if (*variable(twins[i][0]))
            setenv(twins[i][1], variable(twins[i][0]), false);
    if (wants_newer_tcp && is_asked_for)
        setenv("FI_PROVIDER", "net,tcp", true);
    int failure = library.getinfo(INTERFACE_VERSION, NULL, NULL, 0, hints, offers);
    if (is_asked_for)
        setenv("FI_PROVIDER", "tcp", true);
    return failure;
}

static int open_provider(dn_provider *provider)
{
    /* Over TCP, this layer would otherwise set aside 64 MiB in each process. It has no other way to be told.
     */
    setenv("FI_OFI_RXM_MSG_RX_SIZE", "128", false);
    dn_try(load());
    struct fi_info *hints = new_hints(), *offers;
    int failure = get_offers(hints, &offers);
    library.freeinfo(hints);
    if (failure || !next_usable(offers))
        return dn_error(
            MPI_ERR_OTHER,
            "libfabric has no provider of reliable datagrams with RMA here (FI_PROVIDER is \"%s\", "
            "FI_TCP_IFACE is \"%s\"): %s",
            variable("FI_PROVIDER"), variable("FI_TCP_IFACE"), dn_provider_explain(failure));
    *provider = (dn_provider){0};
    add_rails(provider, offers);
    library.freeinfo(offers);

    struct fi_fabric_attr *fabric = provider->rails[0]->fabric_attr;
    if ((failure = library.fabric(fabric, &provider->fabric, NULL)))
        return dn_error(MPI_ERR_OTHER, "cannot open libfabric's provider %s: %s", fabric->prov_name,
                        dn_provider_explain(failure));
    return MPI_SUCCESS;
}

/* Some providers' libraries take over signals as they load, which would break a JVM or a debugger. */
int dn_provider_open(dn_provider *provider)
{
    enum { CLASSIC_SIGNALS = 32 };
    struct sigaction before[CLASSIC_SIGNALS], after;
    for (int number = 1; number < CLASSIC_SIGNALS; number++)
        sigaction(number, NULL, &before[number]);
    int code = open_provider(provider);
    for (int number = 1; number < CLASSIC_SIGNALS; number++)
        if (sigaction(number, NULL, &after) == 0 && after.sa_handler != before[number].sa_handler)
            sigaction(number, &before[number], NULL);
    return code;
}
