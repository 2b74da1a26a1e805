/* ranks: 1 3 */
#include "family.h"

static int spawn(const char *command, int count, const char *key, const char *value, int *codes)
{
    MPI_Info info;
    MPI_Comm children;

    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    int code = MPI_Comm_spawn(command, MPI_ARGV_NULL, count, info, 0, MPI_COMM_WORLD, &children, codes);
    MPI_Info_free(&info);
    return code;
}

static void test_spawning(void)
{
    int codes[2] = {0}, length;
    char text[MPI_MAX_ERROR_STRING];

    int code = spawn("./no-such-program", 2, "other", "ignored", codes);
    MPI_Error_string(code, text, &length);
    CHECK(strstr(text, "no-such-program"));
    CHECK_ERROR(code, MPI_ERR_SPAWN);
    CHECK_ERROR(codes[1], MPI_ERR_SPAWN);

    CHECK_ERROR(spawn("true", 1, "wdir", "/no/such/place", codes), MPI_ERR_SPAWN);
    CHECK_ERROR(spawn("true", 1, "host", "not a host", codes), MPI_ERR_SPAWN);
    CHECK_ERROR(spawn("true", 1 << 30, "other", "ignored", MPI_ERRCODES_IGNORE), MPI_ERR_SPAWN);
    CHECK_ERROR(spawn("true", -1, "other", "ignored", codes), MPI_ERR_ARG);
}

static void test_ports(void)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Info hurried;
    MPI_Comm inter = MPI_COMM_WORLD;

    CHECK_ERROR(MPI_Comm_disconnect(&inter), MPI_ERR_COMM);
    CHECK_ERROR(MPI_Comm_connect("nonsense", MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter), MPI_ERR_PORT);
    CHECK_ERROR(MPI_Comm_join(-1, &inter), MPI_ERR_ARG);

    MPI_Info_create(&hurried);
    MPI_Info_set(hurried, "timeout", "0.02");
    MPI_Open_port(MPI_INFO_NULL, port);
    CHECK_ERROR(MPI_Comm_connect(port, hurried, 0, MPI_COMM_WORLD, &inter), MPI_ERR_PORT);
    CHECK_ERROR(MPI_Comm_accept(port, hurried, 0, MPI_COMM_WORLD, &inter), MPI_ERR_PORT);
    MPI_Info_set(hurried, "ip_port", "4711");
    CHECK_ERROR(MPI_Open_port(hurried, (char[MPI_MAX_PORT_NAME]){0}), MPI_ERR_INFO_VALUE);
    MPI_Info_free(&hurried);

    MPI_Close_port(port);
    CHECK_ERROR(MPI_Close_port(port), MPI_ERR_PORT);
    CHECK_ERROR(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter), MPI_ERR_PORT);
    CHECK_ERROR(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter), MPI_ERR_PORT);
}

static void test_names(void)
{
    char directory[] = "/tmp/names-XXXXXX", port[MPI_MAX_PORT_NAME];
    const char *service = "../any name/at all";

    CHECK(mkdtemp(directory));
    setenv("DUNLIN_NAMES", directory, 1);
    CHECK_ERROR(MPI_Lookup_name(service, MPI_INFO_NULL, port), MPI_ERR_NAME);
    CHECK_ERROR(MPI_Publish_name(service, MPI_INFO_NULL, "one"), MPI_SUCCESS);
    CHECK_ERROR(MPI_Publish_name(service, MPI_INFO_NULL, "two"), MPI_ERR_SERVICE);
    CHECK_ERROR(MPI_Unpublish_name(service, MPI_INFO_NULL, "two"), MPI_ERR_SERVICE);
    CHECK_ERROR(MPI_Lookup_name(service, MPI_INFO_NULL, port), MPI_SUCCESS);
    CHECK_STRING(port, "one");
    CHECK_ERROR(MPI_Unpublish_name(service, MPI_INFO_NULL, "one"), MPI_SUCCESS);
    CHECK_ERROR(MPI_Lookup_name(service, MPI_INFO_NULL, port), MPI_ERR_NAME);
    CHECK_EQUAL(rmdir(directory), 0);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    test_spawning();
    test_ports();
    test_names();
    MPI_Finalize();
    return 0;
}
