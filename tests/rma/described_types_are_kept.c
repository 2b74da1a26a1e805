/* ranks: 2 */
/* A target's datatypes are described to it once while they are in use, and are not hoarded once freed. */
#include "windows.h"

#include "counter.h"

/* A description of this many blocks goes by rendezvous, and nothing else here does. */
enum { BLOCKS = 35000, KEPT_TYPES = 8, TYPES = 11, ROUNDS = 3 };

/* All blocks are empty but one, which is the int at that place. */
static MPI_Datatype type_of_cell(int cell)
{
    static int lengths[BLOCKS] = {1}, places[BLOCKS];
    places[0] = cell;
    MPI_Datatype type;
    MPI_Type_indexed(BLOCKS, lengths, places, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

static void add_in_turn(window *w, const MPI_Datatype *types, int count)
{
    static const int addends[TYPES] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    MPI_Win_fence(0, w->win);
    for (int i = 0; i < ROUNDS * count; i++)
        MPI_Accumulate(&addends[i % count], 1, MPI_INT, w->next, 0, 1, types[i % count], MPI_SUM, w->win);
    MPI_Win_fence(0, w->win);
    for (int cell = 0, *cells = w->memory; cell < TYPES; cell++) {
        CHECK_EQUAL(cells[cell], cell < count ? ROUNDS * addends[cell] : 0);
        cells[cell] = 0;
    }
}

static void types_are_used_in_turn(window *w)
{
    MPI_Datatype types[TYPES];
    for (int cell = 0; cell < TYPES; cell++)
        types[cell] = type_of_cell(cell);
    counter descriptions = start_counter("rendezvous_sends", MPI_T_PVAR_CLASS_COUNTER);
    add_in_turn(w, types, KEPT_TYPES);
    CHECK_EQUAL(read_counter(descriptions), KEPT_TYPES);
    add_in_turn(w, types, TYPES);
    for (int cell = 0; cell < TYPES; cell++)
        MPI_Type_free(&types[cell]);
}

static void freed_types_make_room(window *w)
{
    MPI_Datatype lasting = type_of_cell(0);
    counter descriptions = start_counter("rendezvous_sends", MPI_T_PVAR_CLASS_COUNTER);
    for (int i = 0; i < TYPES; i++) {
        MPI_Datatype types[] = {lasting, type_of_cell(1)};
        add_in_turn(w, types, 2);
        MPI_Type_free(&types[1]);
    }
    CHECK_EQUAL(read_counter(descriptions), 1 + TYPES);
    MPI_Type_free(&lasting);
}

static void on_new_window(void (*test)(window *))
{
    window w = window_open(MPI_WIN_FLAVOR_CREATE, TYPES * sizeof(int));
    test(&w);
    window_close(&w);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_new_window(types_are_used_in_turn);
    on_new_window(freed_types_make_room);
    MPI_Finalize();
}
