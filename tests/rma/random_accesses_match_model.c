/* ranks: 1 2 3 */
/* machines: 2+1 */
/* Seeded accesses of every size with scattered types on both sides, against a plain array. */
#include "windows.h"

enum { CELLS = 300000, STEPS = 30 };

/* A type, and the cell of each of its elements. */
typedef struct {
    MPI_Datatype type;
    int count;
    int cells[CELLS];
} layout;

static void choose_layout(random_state *random, int elements, layout *it)
{
    int shape = random_between(random, 0, 2);
    for (int i = 0; i < elements; i++)
        it->cells[i] = shape == 0   ? i
                       : shape == 1 ? 3 * i
                                    : 3 * (elements - 1 - i) + random_between(random, 0, 2);
    it->count = shape == 0 ? elements : 1;
    if (shape == 0)
        MPI_Type_dup(MPI_UNSIGNED, &it->type);
    else if (shape == 1)
        MPI_Type_vector(elements, 1, 3, MPI_UNSIGNED, &it->type);
    else
        MPI_Type_create_indexed_block(elements, 1, it->cells, MPI_UNSIGNED, &it->type);
    MPI_Type_commit(&it->type);
}

static void take_step(window *w, random_state *random, unsigned *model)
{
    static layout here, there;
    static unsigned sent[CELLS], fetched[CELLS], expected[CELLS];
    static const int limits[] = {4, 1100, 5000, CELLS / 3};
    int elements = random_between(random, 1, limits[random_between(random, 0, 3)]);
    int first = random_between(random, 0, CELLS - 3 * elements);
    size_t span = 3 * (size_t)elements * sizeof(unsigned);
    choose_layout(random, elements, &here);
    choose_layout(random, elements, &there);
    for (int i = 0; i < elements; i++)
        sent[here.cells[i]] = (unsigned)random_next(random);
    memset(fetched, 0, span);
    memset(expected, 0, span);

    enum { PUT, GET, ADD, FETCH_AND_XOR, FETCH_ONE } action = random_between(random, PUT, FETCH_ONE);
    MPI_Aint place = at(w, w->next, (size_t)first * sizeof(unsigned));
    if (action == PUT)
        MPI_Put(sent, here.count, here.type, w->next, place, there.count, there.type, w->win);
    else if (action == GET)
        MPI_Get(fetched, here.count, here.type, w->next, place, there.count, there.type, w->win);
    else if (action == ADD)
        MPI_Accumulate(sent, here.count, here.type, w->next, place, there.count, there.type, MPI_SUM, w->win);
    else if (action == FETCH_AND_XOR)
        MPI_Get_accumulate(sent, here.count, here.type, fetched, here.count, here.type, w->next, place,
                           there.count, there.type, MPI_BXOR, w->win);
    else
        MPI_Fetch_and_op(NULL, fetched, MPI_UNSIGNED, w->next, place, MPI_NO_OP, w->win);
    /* The access must keep its types alive. */
    MPI_Type_free(&here.type);
    MPI_Type_free(&there.type);
    MPI_Win_flush(w->next, w->win);

    if (action == FETCH_ONE)
        expected[0] = model[first];
    for (int i = 0; i < elements && action != FETCH_ONE; i++) {
        unsigned *cell = &model[first + there.cells[i]], value = sent[here.cells[i]];
        if (action == GET || action == FETCH_AND_XOR)
            expected[here.cells[i]] = *cell;
        if (action != GET)
            *cell = action == PUT ? value : action == ADD ? *cell + value : *cell ^ value;
    }
    CHECK(memcmp(fetched, expected, span) == 0);
}

static void random_accesses(window *w)
{
    static unsigned model[CELLS], final[CELLS];
    memset(model, 0, sizeof model);
    random_state random = {(uint64_t)(w->flavor * 100 + w->rank)};
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->next, 0, w->win);
    for (int step = 0; step < STEPS; step++)
        take_step(w, &random, model);
    MPI_Get(final, CELLS, MPI_UNSIGNED, w->next, at(w, w->next, 0), CELLS, MPI_UNSIGNED, w->win);
    MPI_Win_unlock(w->next, w->win);
    CHECK(memcmp(final, model, sizeof model) == 0);
}

/* The elements of MPI_DOUBLE_INT have a gap, and a size that divides no piece. */
static void pairs(window *w)
{
    enum { PAIRS = 25000 };
    static struct pair {
        double value;
        int rank;
    } mine[PAIRS];
    for (int i = 0; i < PAIRS; i++)
        mine[i] = (struct pair){1 + (i % w->size == w->rank), w->rank};
    MPI_Win_fence(0, w->win);
    MPI_Accumulate(mine, PAIRS, MPI_DOUBLE_INT, 0, at(w, 0, 0), PAIRS, MPI_DOUBLE_INT, MPI_MAXLOC, w->win);
    MPI_Win_fence(0, w->win);
    for (int i = 0; i < PAIRS && w->rank == 0; i++)
        CHECK_EQUAL(((struct pair *)w->memory)[i].rank, i % w->size);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_flavor(CELLS * sizeof(unsigned), random_accesses);
    on_each_flavor(CELLS * sizeof(unsigned), pairs);
    MPI_Finalize();
}
