/* ranks: 4 */
/* machines: 2+1 */
/* All ranks, the owner too, update the same words of device memory at once, and every update counts. */
#include "ring.h"

enum { TURNS = 25, ROW = 300, COUNTER = ROW, SWAPPED, WORDS, OWNER = 0 };
enum { OPERAND, COMPARE, RESULT, OWN_WORDS };

static MPI_Win win;
static long *own; /* on the device */

static long result(void)
{
    long value;
    MPI_Win_flush(OWNER, win);
    gpu_read(&value, own + RESULT, sizeof value);
    return value;
}

static long draw_a_number(void)
{
    gpu_write(own + OPERAND, &(long){1}, sizeof(long));
    MPI_Fetch_and_op(own + OPERAND, own + RESULT, MPI_LONG, OWNER, COUNTER, MPI_SUM, win);
    return result();
}

static void add_one_by_swapping(void)
{
    for (long guess = -1, found = 0; found != guess; found = result()) {
        guess = found;
        gpu_write(own, (long[]){[OPERAND] = guess + 1, [COMPARE] = guess}, 2 * sizeof(long));
        MPI_Compare_and_swap(own + OPERAND, own + COMPARE, own + RESULT, MPI_LONG, OWNER, SWAPPED, win);
    }
}

static void update(memory_kind kind)
{
    guarded memory = guarded_new(kind, WORDS * sizeof(long), 0),
            row = guarded_new(kind, ROW * sizeof(long), 0);
    long *words = memset(memory.expected, 0, memory.size), numbers = 0, updates = TURNS * ranks;
    for (int i = 0; i < ROW; i++)
        ((long *)row.expected)[i] = i;
    guarded_store(&row);
    guarded_store(&memory);
    gpu_finish_writes(memory.data);
    MPI_Win_create(memory.data, (MPI_Aint)memory.size, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &win);

    MPI_Win_lock_all(0, win);
    for (int turn = 0; turn < TURNS; turn++) {
        MPI_Accumulate(row.data, ROW, MPI_LONG, OWNER, 0, ROW, MPI_LONG, MPI_SUM, win);
        numbers += draw_a_number();
        add_one_by_swapping();
    }
    MPI_Win_unlock_all(win);
    MPI_Allreduce(MPI_IN_PLACE, &numbers, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(numbers, updates * (updates - 1) / 2);

    for (int i = 0; i < WORDS && rank == OWNER; i++)
        words[i] = i < ROW ? i * updates : updates;
    CHECK_GUARDED(&memory, "updates by all ranks");
    MPI_Win_free(&win);
    guarded_free(&memory);
    guarded_free(&row);
}

int main(void)
{
    ring_start();
    own = gpu_allocate(PLAIN_MEMORY, OWN_WORDS * sizeof *own);
    update(PLAIN_MEMORY);
    update(MANAGED_MEMORY);
    gpu_free(own);
    return MPI_Finalize();
}
