/* Sends garbage to its own MPI endpoint from a second one, and checks that MPI drops it all and goes on. */
#include <arpa/inet.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>

#include "../../p2p/pattern.h"
#include "counter.h"

/* A port's name holds its owner's name, key, machine and sizes, and then its address. */
typedef struct {
    uint64_t name, key, machine, sizes;
    struct sockaddr_in address;
} victim;

static struct fid_ep *endpoint;
static struct fid_cq *completions;
static fi_addr_t target;

static victim find_victim(void)
{
    char port[MPI_MAX_PORT_NAME];
    victim found;
    MPI_Open_port(MPI_INFO_NULL, port);
    const char *card = strchr(port, '@');
    CHECK(card != NULL);
    for (size_t i = 0; i < sizeof found; i++)
        CHECK_EQUAL(sscanf(card + 1 + 2 * i, "%2hhx", (unsigned char *)&found + i), 1);
    MPI_Close_port(port);
    CHECK_EQUAL(ntohl(found.address.sin_addr.s_addr), INADDR_LOOPBACK);
    return found;
}

static void open_endpoint(const victim *at)
{
    static struct fi_info *hints, *info;
    static struct fid_fabric *fabric;
    static struct fid_domain *domain;
    static struct fid_av *addresses;
    hints = fi_allocinfo();
    hints->caps = FI_MSG | FI_RMA;
    hints->addr_format = FI_SOCKADDR_IN;
    hints->ep_attr->type = FI_EP_RDM;
    /* The provider that Dunlin takes for "tcp". */
    if (fi_version() == FI_VERSION(1, 17) && strcmp(getenv("FI_PROVIDER"), "tcp") == 0)
        hints->fabric_attr->prov_name = strdup("net");
    CHECK_EQUAL(fi_getinfo(FI_VERSION(1, 9), NULL, NULL, 0, hints, &info), 0);
    CHECK_EQUAL(fi_fabric(info->fabric_attr, &fabric, NULL), 0);
    CHECK_EQUAL(fi_domain(fabric, info, &domain, NULL), 0);
    CHECK_EQUAL(fi_av_open(domain, &(struct fi_av_attr){0}, &addresses, NULL), 0);
    CHECK_EQUAL(fi_cq_open(domain, &(struct fi_cq_attr){.format = FI_CQ_FORMAT_MSG}, &completions, NULL), 0);
    CHECK_EQUAL(fi_endpoint(domain, info, &endpoint, NULL), 0);
    CHECK_EQUAL(fi_ep_bind(endpoint, &addresses->fid, 0), 0);
    CHECK_EQUAL(fi_ep_bind(endpoint, &completions->fid, FI_TRANSMIT | FI_RECV), 0);
    CHECK_EQUAL(fi_enable(endpoint), 0);
    CHECK_EQUAL(fi_av_insert(addresses, &at->address, 1, &target, 0, NULL), 1);
}

/* True when the stranger's send has finished. */
static int let_both_work(void)
{
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
    return fi_cq_read(completions, &(struct fi_cq_msg_entry){0}, 1) == 1;
}

static void pester(const void *bytes, size_t length, counter dropped)
{
    long long before = read_counter(dropped);
    while (fi_send(endpoint, bytes, length, NULL, target, NULL) == -FI_EAGAIN)
        let_both_work();
    for (int sent = 0; !sent || read_counter(dropped) == before;)
        sent |= let_both_work();
    CHECK_EQUAL(read_counter(dropped), before + 1);
}

int main(void)
{
    static const size_t lengths[] = {1, 7, 47, 48, 49, 80, 296, 4096, 65584, 65585, 100000};
    static uint64_t words[100000 / 8];
    start();
    counter dropped = start_counter("strange_packets", MPI_T_PVAR_CLASS_COUNTER);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        victim self = find_victim();
        open_endpoint(&self);
        random_state random = {1};
        for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
            for (size_t word = 0; word < sizeof words / sizeof *words; word++)
                words[word] = (uint64_t)random_between(&random, 0, 1 << 30) * 0x9e3779b97f4a7c15U;
            pester(words, lengths[i], dropped);
            /* In rank 1's name, with a true length and a key that is nearly right. */
            words[0] = self.key ^ 1;
            words[1] = self.name + 1;
            words[3] = (uint64_t)(lengths[i] - 48) << 32 | 2;
            pester(words, lengths[i], dropped);
            /* With the key, and a false length. */
            words[0] = self.key;
            words[3] += (uint64_t)1 << 32;
            pester(words, lengths[i], dropped);
        }
    }
    int sum = 0;
    MPI_Allreduce(&(int){rank + 1}, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK_EQUAL(sum, 3);
    MPI_T_finalize();
    return MPI_Finalize();
}
