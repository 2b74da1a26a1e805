/* transport/fabric/ofi.c: registered memory and operations, in each provider's modes. */
#include <rdma/fi_rma.h>

#include "base/error.h"
#include "topology/node.h"
#include "transport/fabric/rails.h"

_Static_assert(sizeof(dn_operation){0}.context >= sizeof(struct fi_context2), "room for the provider");

/* ---- Memory ----
 *
 * Nothing is cached here: only a provider's own cache learns of changed mappings (library.c). */

/* A process with two cards has both their keys in one, unless it may choose the same for both. */
enum { BITS_OF_A_SHARED_KEY = 32 };

static bool needs(int mode)
{
    return dn_ofi_facts->domain_attr->mr_mode & mode;
}

/* Those of ucx and mlx do not fit in a place, so their data goes in packets. */
static bool has_long_keys(void)
{
    return needs(FI_MR_RAW) ||
           (needs(FI_MR_PROV_KEY) && dn_ofi_facts->domain_attr->mr_key_size > sizeof(uint64_t));
}

/* A key that we choose is all that keeps strangers out of registered memory, so it is random. */
static bool register_on(int card, struct iovec range, uint64_t access, dn_memory_region *memory_region)
{
    int bits = needs(FI_MR_PROV_KEY) ? 0 : (int)dn_min(8 * dn_ofi_facts->domain_attr->mr_key_size, 63),
        failure;
    struct fid_mr *region;
    do {
        uint64_t key = bits == 0   ? 0
                       : card == 0 ? dn_node_random(bits)
                                   : fi_mr_key(memory_region->regions[0]);
        failure = fi_mr_reg(dn_open_cards[card].domain, range.iov_base, range.iov_len, access, 0, key, 0,
                            &region, NULL);
    } while (failure == -FI_ENOKEY && bits > 0 && card == 0);
    if (failure)
        return false;
    memory_region->regions[card] = region;
    /* Such providers have one rail on each card. */
    if (needs(FI_MR_ENDPOINT) &&
        (fi_mr_bind(region, &dn_open_rails[card].endpoint->fid, 0) || fi_mr_enable(region)))
        return false;
    memory_region->descriptors[card] = fi_mr_desc(region);
    return true;
}

static uint64_t key_of(const dn_memory_region *memory_region)
{
    uint64_t key = fi_mr_key(memory_region->regions[0]);
    if (dn_open_card_count > 1 && needs(FI_MR_PROV_KEY))
        key |= fi_mr_key(memory_region->regions[1]) << BITS_OF_A_SHARED_KEY;
    return key;
}

uint64_t dn_ofi_key_on_rail(uint64_t key, const dn_net_address *owner, int rail)
{
    if (dn_ofi_is_tcp || owner->rails == 1 || !needs(FI_MR_PROV_KEY))
        return key;
    return (uint32_t)(key >> rail * BITS_OF_A_SHARED_KEY);
}

bool dn_ofi_register(void *start, size_t bytes, unsigned allowed, dn_memory_region *memory_region,
                     dn_remote_place *place)
{
    *memory_region = (dn_memory_region){0};
    if (!allowed && !dn_ofi_registers_own_memory)
        return true;
    if (allowed && has_long_keys())
        return false;
    uint64_t access = !allowed ? FI_SEND | FI_RECV | FI_READ | FI_WRITE
                               : (allowed & DN_RMA_READ ? FI_REMOTE_READ : 0) |
                                     (allowed & DN_RMA_WRITE ? FI_REMOTE_WRITE : 0);
    for (int card = 0; card < dn_open_card_count; card++) {
        if (!register_on(card, (struct iovec){start, bytes}, access, memory_region)) {
            dn_ofi_unregister(memory_region);
            return false;
        }
    }
    if (allowed)
        *place = (dn_remote_place){needs(FI_MR_VIRT_ADDR) ? (uintptr_t)start : 0, key_of(memory_region)};
    return true;
}

void dn_ofi_unregister(dn_memory_region *memory_region)
{
    for (int card = 0; card < DN_MOST_CARDS; card++)
        if (memory_region->regions[card])
            fi_close(&memory_region->regions[card]->fid);
}

/* ---- Operations ---- */

static dn_posting outcome(ssize_t result, dn_posting success, const char *step)
{
    if (result == -FI_EAGAIN)
        return DN_TRY_LATER;
    return dn_ofi_check(result, step) == MPI_SUCCESS ? success : DN_REFUSED;
}

static void *descriptor_of(dn_work work, int rail)
{
    return work.memory_region->descriptors[dn_ofi_card_of(rail)];
}

dn_posting dn_ofi_send(dn_path path, dn_work work, bool may_inject)
{
    struct fid_ep *endpoint = dn_open_rails[path.rail].endpoint;
    if (may_inject && work.size <= dn_ofi_facts->tx_attr->inject_size)
        return outcome(fi_inject(endpoint, work.start, work.size, path.address), DN_INJECTED, "send");
    return outcome(fi_send(endpoint, work.start, work.size, descriptor_of(work, path.rail), path.address,
                           work.operation),
                   DN_POSTED_OPERATION, "send");
}

dn_posting dn_ofi_gather(dn_path path, dn_work work, const void *tail, size_t tail_size)
{
    struct iovec parts[] = {{work.start, work.size}, {(void *)tail, tail_size}};
    return outcome(fi_sendv(dn_open_rails[path.rail].endpoint, parts, NULL, dn_length_of(parts), path.address,
                            work.operation),
                   DN_POSTED_OPERATION, "send");
}

dn_posting dn_ofi_receive(int rail, dn_work work)
{
    struct fid_ep *endpoint = dn_open_rails[rail].endpoint;
    void *descriptor = descriptor_of(work, rail);
    if (!work.operation->take_part)
        return outcome(fi_recv(endpoint, work.start, work.size, descriptor, FI_ADDR_UNSPEC, work.operation),
                       DN_POSTED_OPERATION, "receive");
    struct iovec to = {work.start, work.size};
    struct fi_msg message = {&to, &descriptor, 1, FI_ADDR_UNSPEC, work.operation, 0};
    return outcome(fi_recvmsg(endpoint, &message, FI_MULTI_RECV | FI_COMPLETION), DN_POSTED_OPERATION,
                   "receive");
}

dn_posting dn_ofi_copy(dn_path path, dn_work work, dn_rma_direction direction, dn_remote_place there)
{
    struct fid_ep *endpoint = dn_open_rails[path.rail].endpoint;
    void *descriptor = descriptor_of(work, path.rail);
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

static bool is_finished_by(const dn_operation *operation, uint64_t flags)
{
    return !operation->take_part || flags & FI_MULTI_RECV;
}

/* An injected send has no operation. If one is lost, the watch's next acknowledgement fails too. */
static void finish_failure(struct fid_cq *queue)
{
    struct fi_cq_err_entry failure = {0};
    dn_operation *operation = fi_cq_readerr(queue, &failure, 0) == 1 ? failure.op_context : NULL;
    if (operation && is_finished_by(operation, failure.flags))
        operation->finish(operation, 0, dn_libfabric_explain(failure.err));
}

void dn_ofi_poll(int rail)
{
    struct fid_cq *queue = dn_open_rails[rail].completions;
    struct fi_cq_data_entry done[DN_TCP_RECEIVES];
    ssize_t count = fi_cq_read(queue, done, dn_length_of(done));
    if (count == -FI_EAVAIL)
        finish_failure(queue);
    else if (count < 0 && count != -FI_EAGAIN && count != -FI_EINTR &&
             dn_ofi_check(count, "go on") != MPI_SUCCESS)
        dn_fatal("%s", dn_error_detail());
    for (ssize_t i = 0; i < count; i++) {
        dn_operation *operation = done[i].op_context;
        if (operation->take_part && done[i].flags & FI_RECV)
            operation->take_part(operation, done[i].buf, done[i].len);
        if (is_finished_by(operation, done[i].flags))
            operation->finish(operation, done[i].len, NULL);
    }
}
