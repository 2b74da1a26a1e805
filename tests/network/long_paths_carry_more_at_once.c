/* machines: 1+1+1 */
/* The kernel is made to say that rank 0's round trips are short, and that rank 1's are long. */
#include "../p2p/pattern.h"
#include "counter.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>

enum { CLOSE, DISTANT, PEER };
enum { NARROW_WINDOW = 512, PACKET = 64 << 10, BYTES = 3 << 20 };

static sigset_t go;

/* It takes the place of the C library's. */
int getsockopt(int fd, int level, int optname, void *optval, socklen_t *optlen)
{
    int result = (int)syscall(SYS_getsockopt, fd, level, optname, optval, optlen);
    if (result == 0 && level == IPPROTO_TCP && optname == TCP_INFO &&
        *optlen >= offsetof(struct tcp_info, tcpi_min_rtt) + sizeof(uint32_t))
        ((struct tcp_info *)optval)->tcpi_min_rtt = rank == DISTANT ? 2000 : 10;
    return result;
}

/* The peer stays outside MPI meanwhile, and so acknowledges nothing. A test keeps each packet single. */
static void send_ahead(int sender)
{
    enum { PACKETS = 2 * NARROW_WINDOW };
    pid_t peer = getpid();
    MPI_Barrier(WORLD);
    if (rank == PEER) {
        MPI_Send(&peer, sizeof peer, MPI_BYTE, sender, 0, WORLD);
        sigwaitinfo(&go, NULL);
        for (int i = 0; i < PACKETS; i++)
            MPI_Recv(NULL, 0, MPI_BYTE, sender, 0, WORLD, MPI_STATUS_IGNORE);
    } else if (rank == sender) {
        MPI_Request requests[PACKETS];
        int sent = 0;
        MPI_Recv(&peer, sizeof peer, MPI_BYTE, PEER, 0, WORLD, MPI_STATUS_IGNORE);
        for (int i = 0, has_gone; i < PACKETS; i++, sent += has_gone) {
            MPI_Isend(NULL, 0, MPI_BYTE, PEER, 0, WORLD, &requests[i]);
            MPI_Test(&requests[i], &has_gone, MPI_STATUS_IGNORE);
        }
        kill(peer, SIGUSR1);
        MPI_Waitall(PACKETS, requests, MPI_STATUSES_IGNORE);
        CHECK(rank == DISTANT ? sent == PACKETS : sent <= NARROW_WINDOW);
    }
}

static void read_in_one_piece(void)
{
    unsigned char *data = new_pattern(BYTES, rank);
    counter moved = start_counter("network_rma_bytes", MPI_T_PVAR_CLASS_COUNTER);
    if (rank == PEER)
        MPI_Send(data, BYTES, MPI_BYTE, DISTANT, 0, WORLD);
    if (rank == DISTANT) {
        MPI_Request request;
        MPI_Irecv(data, BYTES, MPI_BYTE, PEER, 0, WORLD, &request);
        for (int is_done = 0; !is_done;) {
            MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
            long long so_far = read_counter(moved);
            CHECK((so_far == 0 && !is_done) || so_far >= BYTES - PACKET);
        }
        check_pattern(data, 0, BYTES, PEER);
    }
    MPI_T_finalize();
    free(data);
}

int main(void)
{
    sigemptyset(&go);
    sigaddset(&go, SIGUSR1);
    sigprocmask(SIG_BLOCK, &go, NULL);
    start();
    send_ahead(CLOSE);
    send_ahead(DISTANT);
    read_in_one_piece();
    return MPI_Finalize();
}
