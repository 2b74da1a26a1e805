/* The servers: each keeps the fuel of its block of the fuse. chemistry.h says how to run it. */
#include "chemistry.h"

#include <math.h>
#include <stdlib.h>

static double *fuel;

static dunlin_failure *load(dunlin_invocation *call)
{
    int total = *(const int *)call->arguments[0].data;
    MPI_Count cells = dunlin_block_start(total, call->rank + 1, call->servers) -
                      dunlin_block_start(total, call->rank, call->servers);
    fuel = malloc((size_t)(cells + 1) * sizeof *fuel);
    if (!fuel)
        return dunlin_fail("no memory for %lld cells", (long long)cells);
    for (MPI_Count i = 0; i < cells; i++)
        fuel[i] = 1;
    return NULL;
}

/* Fuel burns at Arrhenius's rate, and turns into heat. */
static dunlin_failure *react(dunlin_invocation *call)
{
    const dunlin_received *block = &call->arguments[0];
    double *temperature = block->data;
    int burnt = 0;
    for (MPI_Count i = 0; i < block->count; i++) {
        if (!(temperature[i] > 0))
            return dunlin_fail("cell %lld has the temperature %g", (long long)block->first + i,
                               temperature[i]);
        double left = fuel[i] * exp(-50 * exp(-4 / temperature[i]));
        temperature[i] += fuel[i] - left;
        fuel[i] = left;
        burnt += left < 0.5;
    }
    return dunlin_return(call,
                         (dunlin_value[]){dunlin_block(temperature, block->first, block->count, block->total),
                                          dunlin_one(&burnt)});
}

int main(void)
{
    MPI_Comm own, transport;
    MPI_Init(NULL, NULL);
    couple(false, &own, &transport);

    const dunlin_method methods[] = {{"load", 1, &cell_count, 0, NULL, load},
                                     {"react", 1, state, 2, state, react}};
    check(dunlin_serve(transport, 1, &(dunlin_service){"chemistry", 2, methods, NULL}));

    free(fuel);
    MPI_Finalize();
    return 0;
}
