/* What ranks say to mpiexec. Each step is a piece of what comes on one connection, for which a pipe stands.
 */
#include "launcher.h"

#include "jobs/pmi_socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FIRST_RANK, SECOND_RANK, CALLER, CONNECTIONS };

ssize_t recvmsg(int descriptor, struct msghdr *message, int flags)
{
    (void)flags;
    message->msg_controllen = 0;
    return read(descriptor, message->msg_iov->iov_base, message->msg_iov->iov_len);
}

void harness_start(void)
{
}

bool harness_run(input bytes)
{
    job *owner = launcher_make_job("localhost,localhost");
    int pipes[CONNECTIONS][2];
    for (int i = 0; i < CONNECTIONS; i++) {
        REQUIRE(pipe2(pipes[i], O_NONBLOCK) == 0);
        pmi_socket_open(pipes[i][0], job_rank(owner, i));
    }

    uint8_t action;
    for (input piece; take_step(&bytes, &action, &piece);)
        launcher_feed(pipes[action % CONNECTIONS][1], piece);
    bool is_sound = !has_failed;

    for (int i = 0; i < CONNECTIONS; i++)
        launcher_hang_up(pipes[i][1]);
    launcher_reset();
    return is_sound;
}

void harness_seeds(void)
{
    for (int each = FIRST_RANK; each <= SECOND_RANK; each++)
        SEED_STEP(each, "cmd=init pmi_version=1\ncmd=get_maxes\ncmd=get_appnum\ncmd=get_universe_size\n"
                        "cmd=get_my_kvsname\ncmd=put key=a value=b\ncmd=barrier_in\ncmd=get key=a\n"
                        "cmd=get key=PMI_process_mapping\ncmd=finalize\n");
    seed_end("another MPI", true);

    SEED_STEP(FIRST_RANK, "cmd=dunlin_join pid=7\ncmd=dunlin_lookup rank=1\ncmd=dunlin_stand");
    SEED_STEP(SECOND_RANK, "cmd=dunlin_join pid=8\ncmd=dunlin_publish address=0a1b\ncmd=dunlin_spawn\n");
    SEED_STEP(FIRST_RANK, "still\ncmd=dunlin_statement bytes=01\ncmd=dunlin_process state=R\n");
    SEED_STEP(SECOND_RANK, "cmd=dunlin_state active=0\n");
    SEED_STEP(CALLER, "cmd=dunlin_claim job=1 rank=1\ncmd=dunlin_lookup rank=0\n");
    seed_end("Dunlin", true);

    SEED_STEP(FIRST_RANK, "cmd=abort exitcode=3\n");
    seed_end("abort", false);
    SEED_STEP(FIRST_RANK, "mcmd=spawn\n");
    seed_end("unknown command", false);
}
