/* "serve N" publishes a port, prints its name and accepts N clients. "call [PORT]" is a client, which looks
 * the port up unless it is given one, and prints what went wrong if it fails. */
#include "../family.h"

static void talk(MPI_Comm inter)
{
    int size;
    MPI_Comm_remote_size(inter, &size);
    check_traffic(inter, size, 100000);
    if (rank_in(inter) == 0)
        printf("met %d\n", size);
    MPI_Comm_disconnect(&inter);
}

static void serve(int clients)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm inter;

    if (rank_in(MPI_COMM_WORLD) == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Publish_name("service", MPI_INFO_NULL, port);
        puts(port);
        fflush(stdout);
    }
    while (clients-- > 0) {
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
        talk(inter);
    }
}

static void call(const char *given)
{
    char port[MPI_MAX_PORT_NAME], text[MPI_MAX_ERROR_STRING];
    MPI_Comm inter;
    int length;

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int code = given ? MPI_SUCCESS : MPI_Lookup_name("service", MPI_INFO_NULL, port);
    if (code == MPI_SUCCESS)
        code = MPI_Comm_connect(given ? given : port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
    if (code == MPI_SUCCESS) {
        talk(inter);
    } else {
        MPI_Error_string(code, text, &length);
        puts(text);
    }
}

int main(int argc, char **argv)
{
    /* Root becomes the user that AS_USER names. */
    if (getenv("AS_USER"))
        CHECK_EQUAL(seteuid(atoi(getenv("AS_USER"))), 0);
    MPI_Init(&argc, &argv);
    if (strcmp(argv[1], "serve") == 0)
        serve(atoi(argv[2]));
    else
        call(argv[2]);
    MPI_Finalize();
    if (getenv("AS_USER"))
        CHECK_EQUAL(seteuid(0), 0);
    return 0;
}
