#include "provider.h"

#include <netinet/in.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { QUEUE_SIZE = 1024, INJECT_SIZE = 128 };

bool provider_is_busy, provider_can_gather;
void (*provider_on_send)(const void *packet);
void (*provider_on_idle)(void);

/* ---- Operations ---- */

typedef struct {
    struct fi_cq_data_entry entries[QUEUE_SIZE];
    unsigned added, taken;
} queue;

static queue posted, finished;

static ssize_t add(queue *self, void *context, void *bytes, size_t size)
{
    if (self->added - self->taken == QUEUE_SIZE)
        return -FI_EAGAIN;
    self->entries[self->added++ % QUEUE_SIZE] = (struct fi_cq_data_entry){context, 0, size, bytes, 0};
    return 0;
}

void provider_deliver(const void *bytes, size_t size)
{
    struct fi_cq_data_entry receive = posted.entries[posted.taken++ % QUEUE_SIZE];
    memcpy(receive.buf, bytes, size < receive.len ? size : receive.len);
    add(&finished, receive.op_context, NULL, size);
}

static ssize_t post_receive(struct fid_ep *self, void *bytes, size_t size, void *descriptor, fi_addr_t source,
                            void *context)
{
    return add(&posted, context, bytes, size);
}

static ssize_t inject(struct fid_ep *self, const void *bytes, size_t size, fi_addr_t target)
{
    if (provider_is_busy)
        return -FI_EAGAIN;
    if (provider_on_send)
        provider_on_send(bytes);
    return 0;
}

static ssize_t post_send(struct fid_ep *self, const void *bytes, size_t size, void *descriptor,
                         fi_addr_t target, void *context)
{
    return inject(self, bytes, size, target) ? -FI_EAGAIN : add(&finished, context, NULL, size);
}

static ssize_t post_parts(struct fid_ep *self, const struct iovec *parts, void **descriptors, size_t count,
                          fi_addr_t target, void *context)
{
    for (size_t i = 0; i < count; i++) /* a sanitizer sees if the memory has gone */
        (void)((const volatile char *)parts[i].iov_base)[parts[i].iov_len - 1];
    return provider_is_busy ? -FI_EAGAIN : add(&finished, context, NULL, 0);
}

static ssize_t post_read(struct fid_ep *self, void *bytes, size_t size, void *descriptor, fi_addr_t source,
                         uint64_t address, uint64_t key, void *context)
{
    memset(bytes, 0, size);
    return provider_is_busy ? -FI_EAGAIN : add(&finished, context, NULL, size);
}

static ssize_t read_completion(struct fid_cq *self, void *entries, size_t room)
{
    if (finished.taken == finished.added && provider_on_idle)
        provider_on_idle();
    if (finished.taken == finished.added)
        return -FI_EAGAIN;
    memcpy(entries, &finished.entries[finished.taken++ % QUEUE_SIZE], sizeof(struct fi_cq_data_entry));
    return 1;
}

/* ---- Objects. There is one of each kind. ---- */

static int close_object(struct fid *self)
{
    return 0;
}

static int bind_object(struct fid *self, struct fid *other, uint64_t flags)
{
    return 0;
}

static int control(struct fid *self, int command, void *argument)
{
    return command == FI_ENABLE ? 0 : -FI_ENOSYS;
}

static struct fi_ops object = {.close = close_object, .bind = bind_object, .control = control};
static struct sockaddr_in own_address = {.sin_family = AF_INET};

static int get_name(struct fid *self, void *address, size_t *size)
{
    memcpy(address, &own_address, *size = sizeof own_address);
    return 0;
}

static int open_ofi(struct fid_domain *self, struct fi_info *info, struct fid_ep **result, void *context)
{
    static struct fi_ops_cm naming = {.getname = get_name};
    static struct fi_ops_msg messages = {
        .recv = post_receive, .send = post_send, .sendv = post_parts, .inject = inject};
    static struct fi_ops_rma reads = {.read = post_read};
    static struct fid_ep endpoint = {.fid.ops = &object, .cm = &naming, .msg = &messages, .rma = &reads};
    *result = &endpoint;
    return 0;
}

static int open_completions(struct fid_domain *self, struct fi_cq_attr *wanted, struct fid_cq **result,
                            void *context)
{
    static struct fi_ops_cq reading = {.read = read_completion};
    static struct fid_cq completions = {.fid.ops = &object, .ops = &reading};
    *result = &completions;
    return 0;
}

static int insert_address(struct fid_av *self, const void *address, size_t count, fi_addr_t *result,
                          uint64_t flags, void *context)
{
    *result = 0;
    return 1;
}

static int remove_address(struct fid_av *self, fi_addr_t *address, size_t count, uint64_t flags)
{
    return 0;
}

static int open_addresses(struct fid_domain *self, struct fi_av_attr *wanted, struct fid_av **result,
                          void *context)
{
    static struct fi_ops_av naming = {.insert = insert_address, .remove = remove_address};
    static struct fid_av addresses = {.ops = &naming};
    *result = &addresses;
    return 0;
}

static int register_memory(struct fid *self, const void *start, size_t size, uint64_t access, uint64_t offset,
                           uint64_t key, uint64_t flags, struct fid_mr **result, void *context)
{
    static struct fid_mr region = {.fid.ops = &object};
    *result = &region;
    return 0;
}

static int open_domain(struct fid_fabric *self, struct fi_info *info, struct fid_domain **result,
                       void *context)
{
    static struct fi_ops_domain opening = {
        .av_open = open_addresses, .cq_open = open_completions, .endpoint = open_ofi};
    static struct fi_ops_mr registering = {.reg = register_memory};
    static struct fid_domain domain = {.ops = &opening, .mr = &registering};
    *result = &domain;
    return 0;
}

/* ---- The library's functions ---- */

int fi_fabric(struct fi_fabric_attr *wanted, struct fid_fabric **result, void *context)
{
    static struct fi_ops_fabric opening = {.domain = open_domain};
    static struct fid_fabric fabric = {.ops = &opening};
    *result = &fabric;
    return 0;
}

struct fi_info *fi_dupinfo(const struct fi_info *original)
{
    static struct fi_tx_attr sending = {.inject_size = INJECT_SIZE};
    static struct fi_rx_attr receiving;
    static struct fi_ep_attr endpoint = {.max_msg_size = 1 << 16};
    static struct fi_domain_attr domain;
    static struct fi_fabric_attr fabric = {.name = "nowhere", .prov_name = "tcp"};
    static struct fi_info info = {.src_addr = &own_address,
                                  .src_addrlen = sizeof own_address,
                                  .tx_attr = &sending,
                                  .rx_attr = &receiving,
                                  .ep_attr = &endpoint,
                                  .domain_attr = &domain,
                                  .fabric_attr = &fabric};
    if (provider_can_gather) {
        sending.iov_limit = 2;
        endpoint.max_msg_size = SIZE_MAX;
    }
    domain.mr_mode = FI_MR_PROV_KEY;
    return &info;
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
               const struct fi_info *hints, struct fi_info **result)
{
    *result = fi_dupinfo(hints);
    return 0;
}

void fi_freeinfo(struct fi_info *info)
{
}

uint32_t fi_version(void)
{
    return FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION);
}

const char *fi_strerror(int number)
{
    return strerror(number);
}
