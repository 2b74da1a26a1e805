/* Rank 0 starts its side of each operation and leaves MPI. It comes back only when the others have finished.
 */
/* ranks: 2 5 */
/* machines: 1+1 2+2 */
/* labels: threads */
#include "absence.h"

enum { LARGE = 1 << 20, MANY = 2000, AWAY = 0, OTHER = 1 };

static const char *step;
static bool polls, computes;
static unsigned char *out, *in;
static MPI_Request requests[MANY];

static void finish(int count)
{
    if (rank == AWAY)
        stay_away(size - 1, computes, step);
    for (int done = !polls; !done;)
        MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    if (rank != AWAY)
        say_done(size - 1);
}

static void pass(int sender, int count, MPI_Datatype type, typeof(MPI_Isend) send)
{
    if (rank == sender)
        send(out, count, type, !sender, 0, WORLD, requests);
    else if (rank == !sender)
        MPI_Irecv(in, count, type, sender, 0, WORLD, requests);
    finish(rank <= OTHER);
}

static void large_send(void)
{
    pass(AWAY, LARGE, MPI_BYTE, MPI_Isend);
    check_pattern(in, 0, rank == OTHER ? LARGE : 0, AWAY);
}

static void large_receive(void)
{
    pass(OTHER, LARGE, MPI_BYTE, MPI_Isend);
    check_pattern(in, 0, rank == AWAY ? LARGE : 0, OTHER);
}

/* Each look finds a request that is complete already, and the loop goes on for the other. */
static void look_past_a_complete_request(void)
{
    MPI_Request both[2];
    if (rank == 1) {
        MPI_Irecv(in, LARGE, MPI_BYTE, 0, 0, WORLD, &both[0]);
        stay_away(1, computes, step);
        MPI_Wait(&both[0], MPI_STATUS_IGNORE);
        check_pattern(in, 0, LARGE, 0);
    } else if (rank == 0) {
        MPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &both[0]);
        MPI_Isend(out, LARGE, MPI_BYTE, 1, 0, WORLD, &both[1]);
        for (int done = 0, indices[2]; done < 2;)
            MPI_Request_get_status_some(2, both, &done, indices, MPI_STATUSES_IGNORE);
        MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
        say_done(1);
    } else {
        stay_away(1, false, step);
    }
}

static void strided_messages(void)
{
    MPI_Datatype halves;
    MPI_Type_vector(LARGE / 64, 32, 64, MPI_BYTE, &halves);
    MPI_Type_commit(&halves);
    pass(AWAY, 1, halves, MPI_Isend);
    pass(OTHER, 1, halves, MPI_Isend);
    for (size_t at = 0; rank <= OTHER && at < LARGE; at += 64)
        check_pattern(in, at, at + 32, !rank);
    MPI_Type_free(&halves);
}

static void synchronous_send(void)
{
    pass(OTHER, 8, MPI_BYTE, MPI_Issend);
    check_pattern(in, 0, rank == AWAY ? 8 : 0, OTHER);
}

static void more_sends_than_a_queue_holds(void)
{
    for (int sender = AWAY; sender <= OTHER; sender++) {
        for (int i = 0; i < MANY && rank <= OTHER; i++)
            if (rank == sender)
                MPI_Isend(out + 500 * i, 500, MPI_BYTE, !rank, i, WORLD, &requests[i]);
            else
                MPI_Irecv(in + 500 * i, 500, MPI_BYTE, !rank, i, WORLD, &requests[i]);
        finish(rank <= OTHER ? MANY : 0);
    }
    check_pattern(in, 0, rank <= OTHER ? 500 * MANY : 0, !rank);
}

static void buffered_send(void)
{
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    if (rank == AWAY)
        MPI_Bsend(out, LARGE, MPI_BYTE, OTHER, 0, WORLD);
    else if (rank == OTHER)
        MPI_Irecv(in, LARGE, MPI_BYTE, AWAY, 0, WORLD, requests);
    finish(rank == OTHER);
    check_pattern(in, 0, rank == OTHER ? LARGE : 0, AWAY);
    MPI_Buffer_detach(&(void *){NULL}, &(int){0});
}

static void exchange(void)
{
    MPI_Isendrecv(out, LARGE, MPI_BYTE, next, 0, in, LARGE, MPI_BYTE, previous, 0, WORLD, requests);
    finish(1);
    check_pattern(in, 0, LARGE, previous);
}

static void partitions(void)
{
    MPI_Psend_init(out, 4, LARGE / 4, MPI_BYTE, next, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(in, 2, LARGE / 2, MPI_BYTE, previous, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready_range(0, 3, requests[0]);
    finish(2);
    check_pattern(in, 0, LARGE, previous);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void reductions(void)
{
    for (int bytes = 8; bytes <= LARGE; bytes *= 50) {
        MPI_Iallreduce(out, in, bytes, MPI_BYTE, MPI_BXOR, WORLD, requests);
        finish(1);
        for (int other = 1; other < size; other++)
            for (int i = 0; i < bytes; i++)
                in[i] ^= pattern_byte(i, other);
        check_pattern(in, 0, bytes, 0);
    }
}

static void other_collectives(void)
{
    MPI_Comm copy;
    int block = LARGE / size;
    MPI_Comm_idup(WORLD, &copy, &requests[0]);
    MPI_Ialltoall(out, block, MPI_BYTE, in, block, MPI_BYTE, WORLD, &requests[1]);
    finish(2);
    for (int other = 0; other < size; other++)
        check_pattern(in + (other - rank) * block, rank * block, (rank + 1) * block, other);
    MPI_Bcast_init(rank == AWAY ? out : in, LARGE, MPI_BYTE, AWAY, copy, MPI_INFO_NULL, requests);
    MPI_Start(requests);
    finish(1);
    check_pattern(in, 0, rank == AWAY ? 0 : LARGE, AWAY);
    MPI_Request_free(requests);
    MPI_Comm_free(&copy);
}

static void interleaved_file(void)
{
    MPI_File file;
    MPI_Datatype block, turns;
    MPI_Type_contiguous(256, MPI_BYTE, &block);
    MPI_Type_create_resized(block, 0, 256 * size, &turns);
    MPI_Type_commit(&turns);
    MPI_File_open(WORLD, scratch_path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 256 * rank, MPI_BYTE, turns, "native", MPI_INFO_NULL);
    CHECK_EQUAL(MPI_File_iwrite_at_all(file, 0, out, LARGE, MPI_BYTE, requests), MPI_SUCCESS);
    finish(1);
    MPI_File_read_at_all_begin(file, 0, in, LARGE, MPI_BYTE);
    if (rank == AWAY)
        finish(0);
    CHECK_EQUAL(MPI_File_read_at_all_end(file, in, MPI_STATUS_IGNORE), MPI_SUCCESS);
    if (rank != AWAY)
        finish(0);
    check_pattern(in, 0, LARGE, rank);
    MPI_File_close(&file);
    MPI_Type_free(&turns);
    MPI_Type_free(&block);
}

/* Each rank has its own stretch of the absent rank's memory, behind a counter that they share. */
static void access_passively(MPI_Win window, MPI_Aint base)
{
    int length = (LARGE - 8) / size;
    MPI_Aint own = base + 8 + (MPI_Aint)rank * length;
    int64_t one = 1, before;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, AWAY, 0, window);
    MPI_Put(out, length, MPI_BYTE, AWAY, own, length, MPI_BYTE, window);
    MPI_Fetch_and_op(&one, &before, MPI_INT64_T, AWAY, base, MPI_SUM, window);
    MPI_Win_unlock(AWAY, window);
    CHECK(before >= 0 && before < size - 1);
    MPI_Win_lock_all(0, window);
    MPI_Rget(in, 8, MPI_BYTE, AWAY, own, 8, MPI_BYTE, window, requests);
    for (int done = false; !done;)
        MPI_Test(requests, &done, MPI_STATUS_IGNORE);
    MPI_Get(in + 8, length - 8, MPI_BYTE, AWAY, own + 8, length - 8, MPI_BYTE, window);
    MPI_Win_unlock_all(window);
    check_pattern(in, 0, length, rank);
}

static void windows(void)
{
    for (int flavor = 0; flavor < 3; flavor++) {
        MPI_Win window;
        int64_t *own = calloc(1, LARGE), *memory = own;
        MPI_Aint base = 0;
        if (flavor == 0) {
            MPI_Win_create(own, LARGE, 1, MPI_INFO_NULL, WORLD, &window);
        } else if (flavor == 1) {
            MPI_Win_allocate(LARGE, 1, MPI_INFO_NULL, WORLD, &memory, &window);
            *memory = 0;
        } else {
            MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
            MPI_Win_attach(window, own, LARGE);
            MPI_Get_address(own, &base);
        }
        MPI_Bcast(&base, 1, MPI_AINT, AWAY, WORLD);
        if (rank != AWAY)
            access_passively(window, base);
        finish(0);
        MPI_Barrier(WORLD);
        MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, window);
        CHECK_EQUAL(*memory, rank == AWAY ? size - 1 : 0);
        MPI_Win_unlock(rank, window);
        MPI_Win_free(&window);
        free(own);
    }
}

/* No rank waits here, so none calls a helper. Reading the buffer early is a race that only a test may have.
 */
__attribute__((no_sanitize("thread"))) static void everybody_away(void)
{
    volatile unsigned char *last = in + LARGE - 1;
    unsigned char expected = pattern_byte(LARGE - 1, previous);
    *last = (unsigned char)~expected;
    MPI_Irecv(in, LARGE, MPI_BYTE, previous, 0, WORLD, &requests[0]);
    MPI_Isend(out, LARGE, MPI_BYTE, next, 0, WORLD, &requests[1]);
    for (time_t start = time(NULL); *last != expected; usleep(300))
        if (time(NULL) - start > HOPELESS_SECONDS)
            FAIL("a message has not moved while both its ranks were outside MPI");
    ++*signals;
    stay_away(size, false, step);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    check_pattern(in, 0, LARGE, previous);
}

/* The origin never waits or polls for long, so its helper must call the target's. */
static void rare_tests(void)
{
    enum { MOST_TESTS = 50 }; /* too few for the tests themselves to call anybody */
    MPI_Win window;
    MPI_Win_create(out, LARGE, 1, MPI_INFO_NULL, WORLD, &window);
    if (rank != AWAY) {
        MPI_Win_lock(MPI_LOCK_SHARED, AWAY, MPI_MODE_NOCHECK, window);
        MPI_Rget(in, 8, MPI_BYTE, AWAY, 0, 8, MPI_BYTE, window, requests);
        for (int done = false, tests = 0; !done; tests++) {
            CHECK(tests < MOST_TESTS);
            usleep(1000 * tests * tests);
            MPI_Test(requests, &done, MPI_STATUS_IGNORE);
        }
        MPI_Win_unlock(AWAY, window);
        check_pattern(in, 0, 8, AWAY);
    }
    finish(0);
    MPI_Win_free(&window);
}

/* The target's helper has served each access and gone back to rest before the call that completes it. */
static void late_completions(void)
{
    MPI_Win window;
    MPI_Group world, origins, target;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &(int){AWAY}, &target);
    MPI_Group_difference(world, target, &origins);
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    MPI_Win_attach(window, in, LARGE);
    MPI_Aint base;
    MPI_Get_address(in, &base);
    MPI_Bcast(&base, 1, MPI_AINT, AWAY, WORLD);
    MPI_Aint own = base + 8 * rank;
    if (rank != AWAY) {
        MPI_Win_lock(MPI_LOCK_SHARED, AWAY, 0, window);
        MPI_Put(out, 8, MPI_BYTE, AWAY, own, 8, MPI_BYTE, window);
        usleep(100 * 1000);
        MPI_Win_flush(AWAY, window);
        MPI_Win_unlock(AWAY, window);
    }
    finish(0);
    MPI_Barrier(WORLD);
    if (rank == AWAY) {
        MPI_Win_post(origins, 0, window);
    } else {
        MPI_Win_start(target, 0, window);
        usleep(100 * 1000);
        MPI_Get(in, 8, MPI_BYTE, AWAY, own, 8, MPI_BYTE, window);
        MPI_Win_complete(window);
        check_pattern(in, 0, 8, rank);
    }
    finish(0);
    if (rank == AWAY)
        MPI_Win_wait(window);
    MPI_Win_free(&window);
    MPI_Group_free(&origins);
    MPI_Group_free(&target);
    MPI_Group_free(&world);
}

#define STEP(function) (memset(in, 0, LARGE), step = #function, MPI_Barrier(WORLD), function())

int main(void)
{
    start_with_signals(MPI_THREAD_SINGLE);
    out = new_pattern(LARGE, rank);
    in = malloc(LARGE);
    for (int round = 0; round < 2; round++) {
        polls = round == 1;
        computes = round == 0;
        STEP(large_send);
        STEP(large_receive);
        STEP(look_past_a_complete_request);
        STEP(strided_messages);
        STEP(synchronous_send);
        STEP(more_sends_than_a_queue_holds);
        STEP(buffered_send);
        STEP(exchange);
        STEP(partitions);
        STEP(reductions);
        STEP(other_collectives);
        STEP(interleaved_file);
        STEP(windows);
        STEP(rare_tests);
        STEP(late_completions);
        STEP(everybody_away);
    }
    free(out);
    free(in);
    return MPI_Finalize();
}
