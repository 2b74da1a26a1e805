#include "calls/callbacks.h"

#include <pthread.h>

#include "base/error.h"

typedef void reduction(void *in, void *inout, void *length, MPI_Fint *datatype);
typedef void error_handler(MPI_Fint *handle, MPI_Fint *code);

/* The length is passed on by its address, whatever its width. */
void fortran_call_user_function(fortran_procedure *procedure, void *const arguments[4])
{
    MPI_Fint datatype = PMPI_Type_c2f(*(MPI_Datatype *)arguments[3]);

    ((reduction *)procedure)(arguments[0], arguments[1], arguments[2], &datatype);
}

void fortran_call_comm_errhandler_function(fortran_procedure *procedure, void *const arguments[4])
{
    ((error_handler *)procedure)(&(MPI_Fint){PMPI_Comm_c2f(*(MPI_Comm *)arguments[0])}, arguments[1]);
}

void fortran_call_file_errhandler_function(fortran_procedure *procedure, void *const arguments[4])
{
    ((error_handler *)procedure)(&(MPI_Fint){PMPI_File_c2f(*(MPI_File *)arguments[0])}, arguments[1]);
}

void fortran_call_session_errhandler_function(fortran_procedure *procedure, void *const arguments[4])
{
    ((error_handler *)procedure)(&(MPI_Fint){PMPI_Session_c2f(*(MPI_Session *)arguments[0])}, arguments[1]);
}

void fortran_call_win_errhandler_function(fortran_procedure *procedure, void *const arguments[4])
{
    ((error_handler *)procedure)(&(MPI_Fint){PMPI_Win_c2f(*(MPI_Win *)arguments[0])}, arguments[1]);
}

enum { STOCK = 256 };

/* An entry never changes once its stand-in has been handed out. */
static struct {
    fortran_adapter *adapter;
    fortran_procedure *procedure;
} entries[STOCK];

/* An error handler gets only two arguments, and its adapter ignores the other registers. */
static DN_NOINLINE void call_entry(void *first, void *second, void *third, void *fourth, int index)
{
    entries[index].adapter(entries[index].procedure, (void *[]){first, second, third, fourth});
}

/* Applies a macro to the 256 octal numbers from 0000 to 0377. */
/* clang-format off */
#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define SIXTY_FOUR(f, n) EIGHT(f, n##0) EIGHT(f, n##1) EIGHT(f, n##2) EIGHT(f, n##3) \
                         EIGHT(f, n##4) EIGHT(f, n##5) EIGHT(f, n##6) EIGHT(f, n##7)
#define EACH_INDEX(f) SIXTY_FOUR(f, 00) SIXTY_FOUR(f, 01) SIXTY_FOUR(f, 02) SIXTY_FOUR(f, 03)
/* clang-format on */

#define DEFINE_STAND_IN(index)                                                         \
    static void stand_in_##index(void *first, void *second, void *third, void *fourth) \
    {                                                                                  \
        call_entry(first, second, third, fourth, index);                               \
    }
#define NAME_STAND_IN(index) (fortran_procedure *)stand_in_##index,

EACH_INDEX(DEFINE_STAND_IN)

static fortran_procedure *const stand_ins[STOCK] = {EACH_INDEX(NAME_STAND_IN)};

fortran_procedure *fortran_stand_in(fortran_adapter *adapter, fortran_procedure *procedure)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static int used;
    int index = 0;

    pthread_mutex_lock(&mutex);
    while (index < used && (entries[index].adapter != adapter || entries[index].procedure != procedure))
        index++;
    if (index == STOCK)
        dn_fatal("a program may use at most %d different Fortran procedures as reductions and error handlers",
                 STOCK);
    if (index == used) {
        entries[index].adapter = adapter;
        entries[index].procedure = procedure;
        used++;
    }
    pthread_mutex_unlock(&mutex);
    return stand_ins[index];
}
