/* A libfabric.so.1 that makes the real one as demanding as the manuals allow a provider to be.
 *
 * It asks for every mode of registration that verbs, EFA and Slingshot do, and ends the process when one is
 * not honoured. It uses the operations' contexts, refuses work at random, reverses completions, has small
 * limits, and has no descriptor to sleep on. */
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <stdbool.h>

#include "stand_in.h"

enum { INJECT_SIZE = 56, LONGEST = 200000, ADDRESS_BITS = 48 };
enum { MODES = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT };

TABLE(fi_ops_fabric, fabric);
TABLE(fi_ops_domain, domain);
TABLE(fi_ops_mr, memory);
TABLE(fi_ops_cq, queue);
TABLE(fi_ops_msg, messages);
TABLE(fi_ops_rma, rma);

typedef struct {
    struct fid_mr shown, *real;
    uintptr_t start, end;
    uint64_t access;
    bool is_bound, is_enabled;
} region;

static int close_region(struct fid *id)
{
    region *self = (region *)id;
    int result = fi_close(&self->real->fid);
    memset(self, 0, sizeof *self);
    free(self);
    return result;
}

static int bind_region(struct fid *id, struct fid *to, uint64_t flags)
{
    DEMAND(to->fclass == FI_CLASS_EP && flags == 0);
    ((region *)id)->is_bound = true;
    return 0;
}

static int enable_region(struct fid *id, int command, void *argument)
{
    region *self = (region *)id;
    DEMAND(command == FI_ENABLE && !argument && self->is_bound);
    self->is_enabled = true;
    self->shown.key = fi_mr_key(self->real);
    return 0;
}

/* The real provider counts from a region's start, so the key carries that start to the peer. */
static int register_region(struct fid *domain, const void *start, size_t size, uint64_t access,
                           uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **result,
                           void *context)
{
    static struct fi_ops operations = {.close = close_region, .bind = bind_region, .control = enable_region};
    static uint64_t count;
    region *self = calloc(1, sizeof *self);
    *self = (region){.shown = {.fid.ops = &operations, .mem_desc = self, .key = FI_KEY_NOTAVAIL},
                     .start = (uintptr_t)start,
                     .end = (uintptr_t)start + size,
                     .access = access};
    *result = &self->shown;
    key = ++count << ADDRESS_BITS | (uintptr_t)start;
    return real_memory.reg(domain, start, size, access, offset, key, flags, &self->real, context);
}

static uint64_t offset_of(uint64_t address, uint64_t key)
{
    uint64_t start = key & ((UINT64_C(1) << ADDRESS_BITS) - 1);
    DEMAND(key != FI_KEY_NOTAVAIL && address >= start);
    return address - start;
}

static bool is_in_the_mood(void)
{
    static unsigned seed = 1;
    return rand_r(&seed) % 5 != 0;
}

static bool takes(const void *start, size_t size, const region *within, uint64_t access, void *context)
{
    DEMAND(within && within->is_enabled && within->access & access && size <= LONGEST);
    DEMAND((uintptr_t)start >= within->start && (uintptr_t)start + size <= within->end);
    memset(context, 0xdb, sizeof(struct fi_context2));
    return is_in_the_mood();
}

static ssize_t send_message(struct fid_ep *endpoint, const void *start, size_t size, void *descriptor,
                            fi_addr_t to, void *context)
{
    if (!takes(start, size, descriptor, FI_SEND, context))
        return -FI_EAGAIN;
    return real_messages.send(endpoint, start, size, NULL, to, context);
}

static ssize_t inject_message(struct fid_ep *endpoint, const void *start, size_t size, fi_addr_t to)
{
    DEMAND(size <= INJECT_SIZE);
    return is_in_the_mood() ? real_messages.inject(endpoint, start, size, to) : -FI_EAGAIN;
}

static ssize_t receive_message(struct fid_ep *endpoint, void *start, size_t size, void *descriptor,
                               fi_addr_t from, void *context)
{
    if (!takes(start, size, descriptor, FI_RECV, context))
        return -FI_EAGAIN;
    return real_messages.recv(endpoint, start, size, NULL, from, context);
}

static ssize_t read_memory(struct fid_ep *endpoint, void *start, size_t size, void *descriptor,
                           fi_addr_t from, uint64_t address, uint64_t key, void *context)
{
    if (!takes(start, size, descriptor, FI_READ, context))
        return -FI_EAGAIN;
    return real_rma.read(endpoint, start, size, NULL, from, offset_of(address, key), key, context);
}

static ssize_t write_memory(struct fid_ep *endpoint, const struct fi_msg_rma *message, uint64_t flags)
{
    if (!takes(message->msg_iov->iov_base, message->msg_iov->iov_len, *message->desc, FI_WRITE,
               message->context))
        return -FI_EAGAIN;
    struct fi_rma_iov to = *message->rma_iov;
    struct fi_msg_rma plain = *message;
    to.addr = offset_of(to.addr, to.key);
    plain.rma_iov = &to;
    plain.desc = NULL;
    return real_rma.writemsg(endpoint, &plain, flags);
}

/* Lets a few completions gather, so that there is something to reverse. */
static ssize_t read_queue(struct fid_cq *queue, void *entries, size_t room)
{
    struct fi_cq_data_entry *done = entries;
    size_t count = 0;
    ssize_t got = 0;
    for (int tries = 0; tries < 3 && count < room && (got >= 0 || got == -FI_EAGAIN); tries++)
        count += (got = real_queue.read(queue, done + count, room - count)) > 0 ? (size_t)got : 0;
    for (size_t i = 0; i < count / 2; i++) {
        struct fi_cq_data_entry first = done[i];
        done[i] = done[count - 1 - i];
        done[count - 1 - i] = first;
    }
    return count ? (ssize_t)count : got;
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *wanted, struct fid_cq **queue,
                      void *context)
{
    if (wanted->wait_obj != FI_WAIT_NONE)
        return -FI_ENOSYS;
    DEMAND(wanted->format == FI_CQ_FORMAT_DATA && real_domain.cq_open(domain, wanted, queue, context) == 0);
    TAKE_OVER((*queue)->ops, queue)->read = read_queue;
    return 0;
}

/* What the real provider offered. It may keep pointers into this. */
static struct fi_info *truth_of(const struct fi_info *info)
{
    static struct fi_info *truth;
    if (!truth) {
        truth = REAL(fi_dupinfo)(info);
        truth->mode = 0;
        truth->domain_attr->mr_mode = 0;
    }
    return truth;
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **endpoint,
                         void *context)
{
    DEMAND(real_domain.endpoint(domain, truth_of(info), endpoint, context) == 0);
    TAKE_OVER((*endpoint)->msg, messages)->send = send_message;
    own_messages.inject = inject_message;
    own_messages.recv = receive_message;
    TAKE_OVER((*endpoint)->rma, rma)->read = read_memory;
    own_rma.writemsg = write_memory;
    return 0;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain,
                       void *context)
{
    DEMAND(real_fabric.domain(fabric, truth_of(info), domain, context) == 0);
    TAKE_OVER((*domain)->mr, memory)->reg = register_region;
    TAKE_OVER((*domain)->ops, domain)->endpoint = open_endpoint;
    own_domain.cq_open = open_queue;
    return 0;
}

int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
    DEMAND(REAL(fi_fabric)(attr, fabric, context) == 0);
    TAKE_OVER((*fabric)->ops, fabric)->domain = open_domain;
    fputs("strict\n", stdout);
    return 0;
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
               const struct fi_info *hints, struct fi_info **info)
{
    DEMAND((hints->domain_attr->mr_mode & MODES) == MODES && hints->mode & FI_CONTEXT2);
    DEMAND(REAL(fi_getinfo)(version, node, service, flags, hints, info) == 0);
    for (struct fi_info *each = *info; each; each = each->next) {
        each->mode = FI_CONTEXT2;
        each->domain_attr->mr_mode = MODES;
        each->tx_attr->inject_size = INJECT_SIZE;
        each->ep_attr->max_msg_size = LONGEST;
    }
    return 0;
}

struct fi_info *fi_dupinfo(const struct fi_info *info)
{
    return REAL(fi_dupinfo)(info);
}

void fi_freeinfo(struct fi_info *info)
{
    REAL(fi_freeinfo)(info);
}
