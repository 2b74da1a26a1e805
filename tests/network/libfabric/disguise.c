/* A libfabric.so.1 that passes the real one's TCP off as the providers that DISGUISE names, in that order.
 *
 *     giant   has an address that no launcher could carry
 *     ucx     needs FI_MR_RAW, and has an address of 1,024 bytes that are mostly zeroes
 *     deaf    makes progress only when it is polled, and ends the process if it is asked for a descriptor
 *     cardN   the provider "cards" in the PCI slot dddd:0N:00.0. A read on it leaves the file "read-on-cardN"
 */
#include <fcntl.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <stdbool.h>
#include <unistd.h>

#include "stand_in.h"

enum { MOST_OFFERS = 8, LONG_ADDRESS = 1024 };

TABLE(fi_ops_fabric, fabric);
TABLE(fi_ops_domain, domain);
TABLE(fi_ops_cm, naming);
TABLE(fi_ops_rma, rma);

typedef struct {
    struct fi_info info;
    struct fi_fabric_attr fabric;
    struct fi_domain_attr domain;
    struct fid_nic nic;
    struct fi_device_attr device;
    struct fi_bus_attr bus;
    struct fid_ep *endpoint;
} offer;

static offer offers[MOST_OFFERS];
static const offer *latest; /* whose domain was opened */
static struct fi_info *truth;

static bool is(const offer *self, const char *name)
{
    return strcmp(self->domain.name, name) == 0;
}

static int get_name(struct fid *endpoint, void *address, size_t *size)
{
    bool is_long = is(latest, "giant") || is(latest, "ucx");
    DEMAND(!is_long || *size >= LONG_ADDRESS);
    memset(address, is(latest, "giant"), *size);
    int result = real_naming.getname(endpoint, address, size);
    *size = is_long ? LONG_ADDRESS : *size;
    return result;
}

static ssize_t read_memory(struct fid_ep *endpoint, void *start, size_t size, void *descriptor,
                           fi_addr_t from, uint64_t address, uint64_t key, void *context)
{
    const offer *self = offers;
    while (self->endpoint != endpoint)
        self++;
    DEMAND(!is(self, "ucx"));
    char path[64];
    snprintf(path, sizeof path, "read-on-%s", self->domain.name);
    close(open(path, O_CREAT | O_WRONLY, 0600));
    return real_rma.read(endpoint, start, size, descriptor, from, address, key, context);
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **endpoint,
                         void *context)
{
    if (info->ep_attr->type != FI_EP_RDM) /* one of the real provider's own connections */
        return real_domain.endpoint(domain, info, endpoint, context);
    DEMAND(real_domain.endpoint(domain, truth, endpoint, context) == 0);
    ((offer *)info)->endpoint = *endpoint;
    TAKE_OVER((*endpoint)->cm, naming)->getname = get_name;
    TAKE_OVER((*endpoint)->rma, rma)->read = read_memory;
    return 0;
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *wanted, struct fid_cq **queue,
                      void *context)
{
    DEMAND(!is(latest, "deaf") || wanted->wait_obj == FI_WAIT_NONE);
    return wanted->wait_obj == FI_WAIT_NONE ? real_domain.cq_open(domain, wanted, queue, context)
                                            : -FI_ENOSYS;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain,
                       void *context)
{
    for (offer *each = offers; each < offers + MOST_OFFERS; each++)
        each->endpoint = NULL;
    latest = (offer *)info;
    DEMAND(real_fabric.domain(fabric, truth, domain, context) == 0);
    TAKE_OVER((*domain)->ops, domain)->endpoint = open_endpoint;
    own_domain.cq_open = open_queue;
    return 0;
}

int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
    (void)attr;
    DEMAND(REAL(fi_fabric)(truth->fabric_attr, fabric, context) == 0);
    TAKE_OVER((*fabric)->ops, fabric)->domain = open_domain;
    return 0;
}

static void make_offer(offer *self, char *name)
{
    *self = (offer){*truth, *truth->fabric_attr, *truth->domain_attr};
    self->info.next = NULL;
    self->info.caps &= ~FI_MULTI_RECV;
    self->info.addr_format = FI_FORMAT_UNSPEC;
    self->info.fabric_attr = &self->fabric;
    self->info.domain_attr = &self->domain;
    self->info.nic = &self->nic;
    self->nic = (struct fid_nic){.device_attr = &self->device, .bus_attr = &self->bus};
    self->fabric.prov_name = self->domain.name = self->device.name = name;
    self->domain.mr_mode |= is(self, "ucx") ? FI_MR_RAW : 0;
    self->domain.data_progress = is(self, "deaf") ? FI_PROGRESS_MANUAL : FI_PROGRESS_AUTO;
    if (sscanf(name, "card%hhu", &self->bus.attr.pci.bus_id) == 1) {
        self->fabric.prov_name = "cards";
        self->bus.bus_type = FI_BUS_PCI;
        self->bus.attr.pci.domain_id = 0xdddd;
    }
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
               const struct fi_info *hints, struct fi_info **info)
{
    static char names[256];
    DEMAND(getenv("FI_UNIVERSE_SIZE") && hints->domain_attr->mr_mode & FI_MR_RAW);
    DEMAND(REAL(fi_getinfo)(version, node, service, flags, hints, &truth) == 0);
    while (strchr(truth->fabric_attr->prov_name, ';'))
        DEMAND(truth = truth->next);
    snprintf(names, sizeof names, "%s", getenv("DISGUISE"));
    offer *self = offers;
    for (char *rest = names; rest; self++) {
        make_offer(self, strsep(&rest, " "));
        *info = &self->info;
        info = &self->info.next;
    }
    return 0;
}

/* Dunlin changes nothing in a copy of such an offer. */
struct fi_info *fi_dupinfo(const struct fi_info *info)
{
    return info ? (struct fi_info *)info : REAL(fi_dupinfo)(NULL);
}

void fi_freeinfo(struct fi_info *info)
{
    (void)info;
}
