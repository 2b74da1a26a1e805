/* The pretended world's launcher: a child process that serves the PMI wire protocol. */
#include <sys/socket.h>

#include "boot/pmi.h"
#include "check.h"
#include "world.h"

static int ranks_on_other_nodes;
static dn_net_address real_address;

/* Appends nodes for `ranks` more ranks. */
static char *add_nodes(char *end, int *nodes, int ranks)
{
    int full = ranks / ranks_on_other_nodes, rest = ranks % ranks_on_other_nodes;
    if (full > 0)
        end += sprintf(end, ",(%d,%d,%d)", *nodes, full, ranks_on_other_nodes);
    if (rest > 0)
        end += sprintf(end, ",(%d,1,%d)", *nodes + full, rest);
    *nodes += full + (rest > 0);
    return end;
}

static void describe_nodes(char *mapping)
{
    int nodes = 0;
    char *end = add_nodes(stpcpy(mapping, "(vector"), &nodes, REAL_RANK);
    end = add_nodes(end, &nodes, 1);
    stpcpy(add_nodes(end, &nodes, WORLD_SIZE - REAL_RANK - 1), ")");
}

static bool is_address(const char *key)
{
    return strstr(key, "-address-") != NULL;
}

static void get(const char *key, char *value)
{
    if (strcmp(key, "PMI_process_mapping") == 0) {
        describe_nodes(value);
    } else if (is_address(key)) {
        dn_net_address address = address_of_absent(atoi(strrchr(key, '-') + 1), real_address);
        dn_pmi_encode(&address, sizeof address, value);
    } else {
        CHECK_STRING(key, "dunlin-job-0");
        stpcpy(value, "1-2-3-"); /* the job's id and secret */
    }
}

/* One form of answer has all that any request wants. */
static void serve(int connection)
{
    dn_pmi_line request;
    while (dn_pmi_receive(connection, &request)) {
        char key[64], value[DN_PMI_MAX_VALUE] = "";
        dn_pmi_copy(request.text, "key", key, sizeof key);
        if (dn_pmi_has(request.text, "cmd", "get"))
            get(key, value);
        else if (is_address(key))
            dn_pmi_decode(dn_pmi_find(request.text, "value"), &real_address, sizeof real_address);
        dn_pmi_send(connection, NULL, "cmd=answer rc=0 kvsname=world value=%s", value);
    }
}

static void set_variable(const char *name, int number)
{
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    setenv(name, text, true);
}

void start_launcher(int ranks_per_node)
{
    int ends[2];
    CHECK_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    ranks_on_other_nodes = ranks_per_node;
    if (fork() == 0) {
        close(ends[0]);
        serve(ends[1]);
        _exit(0);
    }
    close(ends[1]);
    set_variable("PMI_FD", ends[0]);
    set_variable("PMI_RANK", REAL_RANK);
    set_variable("PMI_SIZE", WORLD_SIZE);
}
