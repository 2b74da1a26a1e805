/* transport/fabric/ofi.c: endpoints, registered memory and operations, in each provider's modes. */
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>

#include "base/descriptors.h"
#include "base/error.h"
#include "topology/node.h"
#include "transport/fabric/provider.h"

_Static_assert(sizeof(dn_operation){0}.context >= sizeof(struct fi_context2), "room for the provider");

size_t dn_ofi_longest_copy;
bool dn_ofi_can_gather;

static dn_provider provider;
static const struct fi_info *facts;
static struct fid_domain *domain;
static struct fid_av *addresses;

static struct {
    struct fid_ep *endpoint;
    struct fid_cq *completions;
    atomic_int descriptor;
    int restless; /* -1, or the provider's own descriptor, of which `descriptor` shows the new events */
    bool is_watched;
} rails[DN_MOST_RAILS];

static int check(long result, const char *step)
{
    if (result == 0)
        return MPI_SUCCESS;
    /* Each provider has its own error for a lack of descriptors. */
    const char *reason = dn_node_lacks_descriptors() ? strerror(EMFILE) : dn_provider_explain(result);
    return dn_error(MPI_ERR_OTHER, "libfabric's provider %s cannot %s: %s", facts->fabric_attr->prov_name,
                    step, reason);
}

/* The provider "net" leaves its descriptor readable after a completion. */
static void adopt_descriptor(int rail, int descriptor)
{
    if (strcmp(facts->fabric_attr->prov_name, "net") == 0) {
        rails[rail].restless = descriptor;
        descriptor = epoll_create1(EPOLL_CLOEXEC);
    }
    rails[rail].descriptor = descriptor;
}

static int open_completions(int rail)
{
    struct fi_cq_attr wanted = {.format = FI_CQ_FORMAT_MSG,
                                .size = facts->tx_attr->size + DN_RECEIVES_POSTED,
                                .wait_obj = FI_WAIT_FD};
    struct fid_cq **queue = &rails[rail].completions;
    rails[rail].descriptor = rails[rail].restless = -1;
    if (fi_cq_open(domain, &wanted, queue, NULL) == 0) {
        int descriptor;
        if (fi_control(&(*queue)->fid, FI_GETWAIT, &descriptor) == 0)
            adopt_descriptor(rail, descriptor);
        return MPI_SUCCESS;
    }
    wanted.wait_obj = FI_WAIT_NONE;
    return check(fi_cq_open(domain, &wanted, queue, NULL), "make a completion queue");
}

static int open_rail(int rail, dn_net_address *net_address)
{
    dn_try(open_completions(rail));
    dn_try(check(fi_endpoint(domain, provider.rails[rail], &rails[rail].endpoint, NULL), "make an endpoint"));
    struct fid_ep *endpoint = rails[rail].endpoint;
    dn_try(check(fi_ep_bind(endpoint, &addresses->fid, 0), "bind an address vector"));
    dn_try(check(fi_ep_bind(endpoint, &rails[rail].completions->fid, FI_TRANSMIT | FI_RECV),
                 "bind a completion queue"));
    dn_try(check(fi_enable(endpoint), "enable an endpoint"));

    size_t used = (size_t)rail * net_address->address_size, size = sizeof net_address->addresses - used;
    dn_try(check(fi_getname(&endpoint->fid, net_address->addresses + used, &size),
                 "fit its address in 128 bytes"));
    net_address->address_size = (uint16_t)size;
    net_address->rails = (uint16_t)(rail + 1);
    return MPI_SUCCESS;
}

int dn_ofi_open(dn_net_address *net_address)
{
    dn_descriptors_reserve_standard();
    dn_try(dn_provider_open(&provider));
    facts = provider.rails[0];
    dn_ofi_longest_copy = dn_min(facts->ep_attr->max_msg_size, 1024 * DN_MiB);
    dn_ofi_can_gather = dn_ofi_is_stream && facts->tx_attr->iov_limit >= 2 &&
                        !(facts->domain_attr->mr_mode & FI_MR_LOCAL) &&
                        facts->ep_attr->max_msg_size >= DN_MiB;
    snprintf(net_address->provider, sizeof net_address->provider, "%s", facts->fabric_attr->prov_name);

    struct fi_av_attr vector = {.type = facts->domain_attr->av_type};
    dn_try(check(fi_domain(provider.fabric, provider.rails[0], &domain, NULL), "open its domain"));
    dn_try(check(fi_av_open(domain, &vector, &addresses, NULL), "make an address vector"));
    for (int rail = 0; rail < provider.rail_count; rail++)
        dn_try(open_rail(rail, net_address));
    return MPI_SUCCESS;
}

/* The layer "ofi_rxm" crashes if a packet arrives while it closes. It holds nothing that outlives a process.
 */
void dn_ofi_close(void)
{
    for (int rail = 0; rail < provider.rail_count && !strstr(facts->fabric_attr->prov_name, ";ofi_rxm");
         rail++)
        fi_close(&rails[rail].endpoint->fid);
}

/* libfabric 1.17 crashes when its table of addresses cannot grow. */
static void require_room_for_addresses(void)
{
    void *room = mmap(NULL, DN_MiB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        dn_fatal("out of memory: libfabric needs %zu more bytes for its peers' addresses", DN_MiB);
    munmap(room, DN_MiB);
}

bool dn_ofi_resolve(const void *address, uint64_t *result)
{
    require_room_for_addresses();
    dn_descriptors_reserve_standard(); /* a connection to that address follows */
    return fi_av_insert(addresses, address, 1, result, 0, NULL) == 1;
}

void dn_ofi_forget(uint64_t address)
{
    fi_av_remove(addresses, &address, 1, 0);
}

/* ---- Memory ---- */

static bool needs(int mode)
{
    return facts->domain_attr->mr_mode & mode;
}

/* A key that we choose is all that keeps strangers out of registered memory, so it is random. */
static int register_region(void *start, size_t bytes, uint64_t access, struct fid_mr **region)
{
    int bits = (int)dn_min(8 * facts->domain_attr->mr_key_size, 63), failure;
    do {
        uint64_t key = needs(FI_MR_PROV_KEY) || bits == 0 ? 0 : dn_node_random(bits);
        failure = fi_mr_reg(domain, start, bytes, access, 0, key, 0, region, NULL);
    } while (failure == -FI_ENOKEY && !needs(FI_MR_PROV_KEY) && bits > 0);
    return failure;
}

bool dn_ofi_register(void *start, size_t bytes, unsigned allowed, dn_memory_region *memory_region,
                     dn_remote_place *place)
{
    *memory_region = (dn_memory_region){0};
    if (!allowed && !needs(FI_MR_LOCAL))
        return true;
    uint64_t access =
        (allowed & DN_RMA_READ ? FI_REMOTE_READ : 0) | (allowed & DN_RMA_WRITE ? FI_REMOTE_WRITE : 0);
    struct fid_mr *region;
    if (register_region(start, bytes, allowed ? access : FI_SEND | FI_RECV | FI_READ | FI_WRITE, &region))
        return false;
    /* Such providers have one rail. */
    if (needs(FI_MR_ENDPOINT) && (fi_mr_bind(region, &rails[0].endpoint->fid, 0) || fi_mr_enable(region))) {
        fi_close(&region->fid);
        return false;
    }
    *memory_region = (dn_memory_region){region, fi_mr_desc(region)};
    if (allowed)
        *place = (dn_remote_place){needs(FI_MR_VIRT_ADDR) ? (uintptr_t)start : 0, fi_mr_key(region)};
    return true;
}

void dn_ofi_unregister(dn_memory_region *memory_region)
{
    if (memory_region->region)
        fi_close(&memory_region->region->fid);
}

/* ---- Operations ---- */

static dn_posting outcome(ssize_t result, dn_posting success, const char *step)
{
    if (result == -FI_EAGAIN)
        return DN_TRY_LATER;
    return check(result, step) == MPI_SUCCESS ? success : DN_REFUSED;
}

dn_posting dn_ofi_send(dn_path path, dn_work work, bool may_inject)
{
    struct fid_ep *endpoint = rails[path.rail].endpoint;
    if (may_inject && work.size <= facts->tx_attr->inject_size)
        return outcome(fi_inject(endpoint, work.start, work.size, path.address), DN_INJECTED, "send");
    return outcome(fi_send(endpoint, work.start, work.size, work.memory_region->descriptor, path.address,
                           work.operation),
                   DN_POSTED_OPERATION, "send");
}

dn_posting dn_ofi_gather(dn_path path, dn_work work, const void *tail, size_t tail_size)
{
    struct iovec parts[] = {{work.start, work.size}, {(void *)tail, tail_size}};
    return outcome(
        fi_sendv(rails[path.rail].endpoint, parts, NULL, dn_length_of(parts), path.address, work.operation),
        DN_POSTED_OPERATION, "send");
}

dn_posting dn_ofi_receive(int rail, dn_work work)
{
    return outcome(fi_recv(rails[rail].endpoint, work.start, work.size, work.memory_region->descriptor,
                           FI_ADDR_UNSPEC, work.operation),
                   DN_POSTED_OPERATION, "receive");
}

dn_posting dn_ofi_copy(dn_path path, dn_work work, dn_rma_direction direction, dn_remote_place there)
{
    struct fid_ep *endpoint = rails[path.rail].endpoint;
    void *descriptor = work.memory_region->descriptor;
    if (direction == DN_RMA_READ)
        return outcome(fi_read(endpoint, work.start, work.size, descriptor, path.address, there.address,
                               there.key, work.operation),
                       DN_POSTED_OPERATION, "read");
    struct iovec from = {work.start, work.size};
    struct fi_rma_iov to = {there.address, work.size, there.key};
    struct fi_msg_rma message = {&from, &descriptor, 1, path.address, &to, 1, work.operation, 0};
    return outcome(fi_writemsg(endpoint, &message, FI_COMPLETION | FI_DELIVERY_COMPLETE), DN_POSTED_OPERATION,
                   "write");
}

/* An injected send has no operation. If one is lost, the watch's next acknowledgement fails too. */
static void finish_failure(struct fid_cq *queue)
{
    struct fi_cq_err_entry failure = {0};
    if (fi_cq_readerr(queue, &failure, 0) == 1 && failure.op_context) {
        dn_operation *operation = failure.op_context;
        operation->finish(operation, 0, dn_provider_explain(failure.err));
    }
}

void dn_ofi_poll(int rail)
{
    struct fi_cq_msg_entry done[DN_RECEIVES_POSTED];
    ssize_t count = fi_cq_read(rails[rail].completions, done, dn_length_of(done));
    if (count == -FI_EAVAIL)
        finish_failure(rails[rail].completions);
    else if (count < 0 && count != -FI_EAGAIN && count != -FI_EINTR && check(count, "go on") != MPI_SUCCESS)
        dn_fatal("%s", dn_error_detail());
    for (ssize_t i = 0; i < count; i++) {
        dn_operation *operation = done[i].op_context;
        operation->finish(operation, done[i].len, NULL);
    }
}

int dn_ofi_descriptor(int rail)
{
    return rails[rail].descriptor;
}

/* The provider's descriptor is watched only from the first sleep on, since that adds to each packet's cost.
 */
static bool has_new_event(int rail)
{
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    if (!rails[rail].is_watched &&
        epoll_ctl(rails[rail].descriptor, EPOLL_CTL_ADD, rails[rail].restless, &event) != 0)
        rails[rail].descriptor = -1;
    rails[rail].is_watched = true;
    return epoll_wait(rails[rail].descriptor, &event, 1, 0) != 0;
}

/* A poll may leave bytes in a socket, which are no new event. The provider's descriptor is an epoll set, of
 * the signal that stays readable and of the sockets. */
static bool has_old_event(int rail)
{
    struct epoll_event ready[2];
    return epoll_wait(rails[rail].restless, ready, dn_length_of(ready), 0) > 1;
}

bool dn_ofi_may_sleep(int rail)
{
    struct fid *queue = &rails[rail].completions->fid;
    int result = fi_trywait(provider.fabric, &queue, 1);
    if (result != FI_SUCCESS && result != -FI_EAGAIN)
        rails[rail].descriptor = -1;
    return result == FI_SUCCESS &&
           (rails[rail].restless < 0 || (!has_new_event(rail) && !has_old_event(rail)));
}
