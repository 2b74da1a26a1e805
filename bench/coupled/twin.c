/* The calls of timing.f90 and timing.py in C, which those take turns with in the same two processes. */
#include <dunlin/call.h>
#include <stdio.h>
#include <stdlib.h>

static void check(dunlin_failure *failure)
{
    if (failure) {
        fprintf(stderr, "%s\n", failure->text);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static dunlin_failure *echo(dunlin_invocation *call)
{
    const dunlin_received *got = call->arguments;
    dunlin_value result = got->part ? dunlin_array(got->data, got->part) : dunlin_one(got->data);
    return dunlin_return(call, &result);
}

/* Echoes an array of so many doubles, or with 0 one number. Gives the client the seconds for one call. */
double time_in_c(int intercomm, bool is_client, int length, int calls)
{
    dunlin_parameter parameter = {length > 0 ? DUNLIN_ARRAY : DUNLIN_GATHER, MPI_DOUBLE, 1};
    dunlin_service service = {"bench", 1, &(dunlin_method){"echo", 1, &parameter, 1, &parameter, echo}};
    if (!is_client) {
        check(dunlin_serve(MPI_Comm_fromint(intercomm), 1, &service));
        return 0;
    }
    dunlin_client *client;
    dunlin_proxy *proxy;
    const dunlin_part *part;
    dunlin_axis axis = dunlin_even(length, 0, 1);
    double *data = calloc(2 * (size_t)length + 2, sizeof *data), start = 0;
    for (int i = 0; i <= length; i++)
        data[i] = i;
    check(dunlin_connect(MPI_Comm_fromint(intercomm), &client));
    check(dunlin_bind(client, &service, &proxy));
    check(dunlin_part_new(1, &axis, DUNLIN_ROW_MAJOR, &part));
    dunlin_value argument = length > 0 ? dunlin_array(data, part) : dunlin_one(data);
    dunlin_received result = dunlin_into(data + length + 1, length + 1);
    for (int call = -calls / 2; call < calls; call++) {
        start = call == 0 ? MPI_Wtime() : start;
        check(dunlin_call(proxy, 0, &argument, &result));
    }
    double seconds = (MPI_Wtime() - start) / calls;
    check(dunlin_stop(client));
    dunlin_part_free(part);
    free(data);
    return seconds;
}
