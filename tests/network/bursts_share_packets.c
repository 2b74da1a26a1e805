/* machines: 2+1 */
#include "../p2p/pattern.h"
#include "counter.h"
#include "slow_clock.h"

#include <dirent.h>

/* NEAR shares the sender's machine. A burst is long from 5 packets on. */
enum { SENDER, NEAR, FAR };
enum { LONG = 5, BURST = 64, DONE = 1000 };

static counter packets;
static long long counted;
static MPI_Comm machine;

/* Since the last call. */
static long long new_packets(void)
{
    long long before = counted;
    counted = read_counter(packets);
    return counted - before;
}

/* The library's own packets, as of a barrier that did not have to wait, may have begun a burst. */
static void start_afresh(void)
{
    MPI_Wait(&(MPI_Request){MPI_REQUEST_NULL}, MPI_STATUS_IGNORE);
    new_packets();
}

static int count_threads(void)
{
    int count = 0;
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(threads));)
        count += entry->d_name[0] != '.';
    closedir(threads);
    return count;
}

static void send_numbers(int from, int to)
{
    for (int number = from; number < to && rank == SENDER; number++)
        MPI_Send(&number, 1, MPI_INT, FAR, 0, WORLD);
}

/* FAR takes them in order, and says so. No acknowledgement is due afterwards. */
static void finish_burst(int count)
{
    for (int expected = 0, number; expected < count && rank == FAR; expected++) {
        MPI_Recv(&number, 1, MPI_INT, SENDER, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(number, expected);
    }
    if (rank == FAR)
        MPI_Send(NULL, 0, MPI_INT, SENDER, DONE, WORLD);
    if (rank == SENDER)
        MPI_Recv(NULL, 0, MPI_INT, FAR, DONE, WORLD, MPI_STATUS_IGNORE);
}

#define CHECK_SENT(expected) (rank == SENDER ? CHECK_EQUAL(new_packets(), expected) : (void)0)

static void short_bursts_go_at_once_and_start_no_thread(void)
{
    int threads = count_threads();
    for (int turn = 0; turn < 20; turn++) {
        start_afresh();
        send_numbers(0, 1 + turn % (LONG - 1));
        CHECK_SENT(1 + turn % (LONG - 1));
        finish_burst(1 + turn % (LONG - 1));
    }
    for (int turn = 0, word = 0; turn < BURST; turn++)
        MPI_Bcast(&word, 1, MPI_INT, SENDER, WORLD);
    MPI_Barrier(WORLD);
    CHECK_EQUAL(count_threads(), threads);
}

static void a_long_burst_is_expected_to_come_again(void)
{
    for (int turn = 0; turn < 2; turn++) {
        start_afresh();
        send_numbers(0, BURST);
        CHECK_SENT(turn == 0 ? LONG : 1);
        finish_burst(BURST);
        CHECK_SENT(1);
    }
    for (int turn = 0; turn < 2; turn++) {
        start_afresh();
        send_numbers(0, 3);
        CHECK_SENT(turn == 0 ? 1 : 3);
        finish_burst(3);
    }
    send_numbers(0, BURST);
    finish_burst(BURST);
}

static void time_ends_a_bundle(void)
{
    start_afresh();
    send_numbers(0, BURST);
    slow_time += SECOND / 1000;
    send_numbers(BURST, BURST + 1);
    CHECK_SENT(3); /* the first, the bundle, and the first of another burst */
    for (int number = BURST + 1; number < 2 * BURST; number++, slow_time += 1500)
        send_numbers(number, number + 1);
    CHECK_SENT(1); /* in these 95 microseconds */
    finish_burst(2 * BURST);
}

/* ---- Ways to wait or test, none of which needs the network ---- */

enum {
    WAIT,
    WAIT_ALL,
    WAIT_ANY,
    WAIT_SOME,
    TEST,
    TEST_ALL,
    TEST_ANY,
    TEST_SOME,
    PROBE,
    RECEIVE,
    BARRIER,
    REDUCE,
    WAYS
};

static void wait_or_test(int way)
{
    MPI_Request none = MPI_REQUEST_NULL;
    int flag = 0, index;
    switch (way) {
    case WAIT:
        MPI_Wait(&none, MPI_STATUS_IGNORE);
        break;
    case WAIT_ALL:
        MPI_Waitall(1, &none, MPI_STATUSES_IGNORE);
        break;
    case WAIT_ANY:
        MPI_Waitany(1, &none, &index, MPI_STATUS_IGNORE);
        break;
    case WAIT_SOME:
        MPI_Waitsome(1, &none, &flag, &index, MPI_STATUSES_IGNORE);
        break;
    case TEST:
        MPI_Test(&none, &flag, MPI_STATUS_IGNORE);
        break;
    case TEST_ALL:
        MPI_Testall(1, &none, &flag, MPI_STATUSES_IGNORE);
        break;
    case TEST_ANY:
        MPI_Testany(1, &none, &index, &flag, MPI_STATUS_IGNORE);
        break;
    case TEST_SOME:
        MPI_Testsome(1, &none, &flag, &index, MPI_STATUSES_IGNORE);
        break;
    case PROBE:
        MPI_Iprobe(NEAR, 0, machine, &flag, MPI_STATUS_IGNORE);
        break;
    case RECEIVE:
        MPI_Sendrecv_replace(&flag, 1, MPI_INT, !rank, 0, !rank, 0, machine, MPI_STATUS_IGNORE);
        break;
    case BARRIER:
        MPI_Barrier(machine);
        break;
    default:
        MPI_Allreduce(&flag, &index, 1, MPI_INT, MPI_SUM, machine);
    }
}

static void every_wait_or_test_sends_the_bundle(void)
{
    for (int way = 0; way < WAYS; way++) {
        MPI_Barrier(WORLD);
        finish_burst(0);
        start_afresh();
        send_numbers(0, BURST);
        CHECK_SENT(1);
        if (rank != FAR)
            wait_or_test(way);
        if (rank == SENDER && new_packets() != 1)
            FAIL("way %d of waiting has not sent the bundle", way);
        finish_burst(BURST);
    }
}

/* Some are held, some fill a bundle, and some are too long for one, or for a packet. */
static void all_sizes_keep_their_order(void)
{
    enum { MESSAGES = 400 };
    const int largest[] = {9, 9, 9, 99, 99, 17000, 17000, 17000, 17000, 17000, 17000, 700000};
    unsigned char *sent[MESSAGES] = {0};
    int sizes[MESSAGES];
    MPI_Request requests[MESSAGES];
    random_state random = {1};
    for (int i = 0; i < MESSAGES; i++) {
        sizes[i] = random_between(&random, 0, largest[random_between(&random, 0, 11)]);
        sent[i] = new_pattern((size_t)sizes[i], rank == SENDER ? i : -1);
    }
    for (int i = 0; i < MESSAGES && rank == SENDER; i++)
        (i % 7 ? MPI_Isend : MPI_Issend)(sent[i], sizes[i], MPI_BYTE, FAR, i, WORLD, &requests[i]);
    MPI_Waitall(rank == SENDER ? MESSAGES : 0, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < MESSAGES && rank == FAR; i++) {
        MPI_Status status;
        MPI_Recv(sent[i], sizes[i], MPI_BYTE, SENDER, MPI_ANY_TAG, WORLD, &status);
        check_status(&status, SENDER, i, sizes[i]);
        check_pattern(sent[i], 0, (size_t)sizes[i], i);
    }
    for (int i = 0; i < MESSAGES; i++)
        free(sent[i]);
}

/* ---- One-sided ---- */

static void put_numbers(const int *numbers, MPI_Win window)
{
    for (int i = 0; i < BURST && rank == SENDER; i++)
        MPI_Put(&numbers[i], 1, MPI_INT, FAR, i, 1, MPI_INT, window);
}

static void accesses_share_packets(void)
{
    int exposed[BURST] = {0}, numbers[BURST], got[BURST];
    MPI_Win window;
    MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    for (int turn = 0; turn < 3; turn++) {
        for (int i = 0; i < BURST; i++)
            numbers[i] = turn * BURST + i;
        MPI_Win_fence(0, window);
        start_afresh();
        put_numbers(numbers, window);
        if (turn > 0)
            CHECK_SENT(0);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
        CHECK(rank != FAR || memcmp(exposed, numbers, sizeof numbers) == 0);
    }

    MPI_Barrier(WORLD);
    finish_burst(0);
    start_afresh();
    if (rank == SENDER) {
        MPI_Win_lock(MPI_LOCK_SHARED, FAR, MPI_MODE_NOCHECK, window);
        put_numbers(numbers, window);
        CHECK_SENT(1);
        MPI_Win_flush(FAR, window);
        CHECK_SENT(1);
        for (int i = 0; i < BURST; i++)
            MPI_Get(&got[i], 1, MPI_INT, FAR, i, 1, MPI_INT, window);
        MPI_Win_unlock(FAR, window);
        CHECK_SENT(2);
        CHECK(memcmp(got, numbers, sizeof numbers) == 0);
    }
    send_numbers(0, 1);
    finish_burst(1);
    if (rank == FAR)
        CHECK(new_packets() < BURST / 4); /* the answers */
    MPI_Win_free(&window);
}

int main(void)
{
    start();
    packets = start_counter("network_packets", MPI_T_PVAR_CLASS_COUNTER);
    MPI_Comm_split(WORLD, rank == FAR, 0, &machine);
    slow_the_clock(3600 * SECOND);
    send_numbers(0, 1);
    finish_burst(1);

    short_bursts_go_at_once_and_start_no_thread();
    a_long_burst_is_expected_to_come_again();
    time_ends_a_bundle();
    every_wait_or_test_sends_the_bundle();
    accesses_share_packets();
    all_sizes_keep_their_order();

    send_numbers(0, BURST);
    for (int number, count = 0; count < BURST && rank == FAR; count++)
        MPI_Recv(&number, 1, MPI_INT, SENDER, 0, WORLD, MPI_STATUS_IGNORE);
    release_the_clock();
    MPI_T_finalize();
    return MPI_Finalize();
}
