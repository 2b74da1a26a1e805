/* machines: 1+1+1 */
/* The kernel is made to say that every socket has BBR, and that rank 1's round trips are long. */
#include "../p2p/pattern.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <stddef.h>
#include <sys/syscall.h>

enum { DISTANT = 1, BYTES = 200 << 10 };

static int programs_ends[2] = {-1, -1};
static _Atomic int changes;

/* These two take the place of the C library's. */
int getsockopt(int fd, int level, int optname, void *optval, socklen_t *optlen)
{
    int result = (int)syscall(SYS_getsockopt, fd, level, optname, optval, optlen);
    if (result != 0 || level != IPPROTO_TCP)
        return result;
    if (optname == TCP_INFO && *optlen >= offsetof(struct tcp_info, tcpi_min_rtt) + sizeof(uint32_t))
        ((struct tcp_info *)optval)->tcpi_min_rtt = rank == DISTANT ? 2000 : 10;
    if (optname == TCP_CONGESTION)
        snprintf(optval, *optlen, "bbr");
    return result;
}

int setsockopt(int fd, int level, int optname, const void *optval, socklen_t optlen)
{
    int result = (int)syscall(SYS_setsockopt, fd, level, optname, optval, optlen);
    if (level == IPPROTO_TCP && optname == TCP_CONGESTION) {
        CHECK(fd != programs_ends[0] && fd != programs_ends[1]);
        changes++;
    }
    return result;
}

static void connect_the_program_to_itself(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    CHECK_EQUAL(bind(listener, (void *)&address, sizeof address), 0);
    CHECK_EQUAL(listen(listener, 1), 0);
    getsockname(listener, (void *)&address, &(socklen_t){sizeof address});
    programs_ends[0] = socket(AF_INET, SOCK_STREAM, 0);
    CHECK_EQUAL(connect(programs_ends[0], (void *)&address, sizeof address), 0);
    programs_ends[1] = accept(listener, (void *)&address, &(socklen_t){sizeof address});
}

int main(void)
{
    start();
    connect_the_program_to_itself();
    unsigned char *data = new_pattern(BYTES, rank);
    MPI_Sendrecv_replace(data, BYTES, MPI_BYTE, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
    check_pattern(data, 0, BYTES, previous);
    CHECK_EQUAL(changes > 0, rank != DISTANT);
    free(data);
    return MPI_Finalize();
}
