/* ranks: 2 */
/* fabric: none */
/* A buffer that carries many messages is put on huge pages, unless that takes memory or has been forbidden.
 */
#include "huge_pages.h"
#include "pattern.h"
#include "single_copy.h"

#include <sys/wait.h>

enum { BYTES = HUGE_PAGE / 2 };

static void check_stays_small(char *frame)
{
    long resident = facts_of(frame).resident_kib;
    use_again_and_again(frame, BYTES);
    CHECK_EQUAL(facts_of(frame).huge_kib, 0);
    CHECK_EQUAL(facts_of(frame).resident_kib, resident);
}

static void a_resident_buffer_becomes_huge(void)
{
    char *frame = new_frame(HUGE_PAGE);
    fill(frame, HUGE_PAGE, rank);
    MPI_Sendrecv_replace(frame, BYTES, MPI_BYTE, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(facts_of(frame).huge_kib, 0);

    use_again_and_again(frame, BYTES);
    CHECK_EQUAL(facts_of(frame).huge_kib, HUGE_PAGE_KIB);
    check_filled(frame, BYTES, 1);
    CHECK(memcmp(frame + BYTES, noise_for(rank) + BYTES, BYTES) == 0);
}

static void one_absent_page_prevents_it(void)
{
    check_stays_small(new_frame(HUGE_PAGE - getpagesize()));
}

static void so_does_a_page_that_was_only_read(void)
{
    char *frame = new_frame(HUGE_PAGE - getpagesize());
    CHECK_EQUAL(((volatile char *)frame)[HUGE_PAGE - 1], 0);
    check_stays_small(frame);
}

static void so_do_pages_that_a_child_shares(void)
{
    char *frame = new_frame(HUGE_PAGE);
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        close(ends[1]);
        _exit((int)read(ends[0], frame, 1));
    }
    check_stays_small(frame);
    close(ends[0]);
    close(ends[1]);
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
}

static void a_mapping_may_forbid_it(void)
{
    char *frame = new_frame(HUGE_PAGE);
    CHECK_EQUAL(madvise(frame, HUGE_PAGE, MADV_NOHUGEPAGE), 0);
    check_stays_small(frame);
}

static void check_new_memory(bool is_advised)
{
    char *memory, *part;
    MPI_Win window;
    MPI_Alloc_mem(40 << 20, MPI_INFO_NULL, &memory);
    MPI_Win_allocate(2 * HUGE_PAGE + 8, 1, MPI_INFO_NULL, WORLD, &part, &window);
    CHECK_EQUAL(facts_of(memory).is_advised, is_advised);
    CHECK_EQUAL(facts_of(part + HUGE_PAGE).is_advised, is_advised);
    memory[0] = 1;
    if (!is_advised)
        CHECK_EQUAL(facts_of(memory).huge_kib, 0);
    MPI_Win_free(&window);
    MPI_Free_mem(memory);
}

static void the_process_may_forbid_it(void)
{
    CHECK_EQUAL(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0), 0);
    check_stays_small(new_frame(HUGE_PAGE));
    check_new_memory(false);
}

int main(void)
{
    start();
    skip_unless_ranks_reach_each_other();
    if (!huge_pages_come_on_request()) {
        MPI_Finalize();
        return TEST_SKIPPED;
    }
    a_resident_buffer_becomes_huge();
    one_absent_page_prevents_it();
    so_does_a_page_that_was_only_read();
    so_do_pages_that_a_child_shares();
    a_mapping_may_forbid_it();
    check_new_memory(true);
    the_process_may_forbid_it();
    return MPI_Finalize();
}
