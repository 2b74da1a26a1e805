/* The names that MPI_Comm_connect is given. One that is read must mean the same when it is written again. */
#include "harness.h"

#include "comm/port_name.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

void harness_start(void)
{
}

bool harness_run(input bytes)
{
    char *name = as_text(bytes), written[DN_PORT_NAME_ROOM];
    dn_port_facts port, again;
    bool is_sound = dn_port_name_read(name, &port) == MPI_SUCCESS;
    free(name);
    if (!is_sound)
        return false;
    REQUIRE(port.net_address.rails == 0 || dn_net_address_is_sound(&port.net_address));
    dn_port_name_write(&port, written);
    REQUIRE(dn_port_name_read(written, &again) == MPI_SUCCESS);
    REQUIRE(memcmp(&port.key, &again.key, sizeof port.key) == 0);
    REQUIRE(again.net_address.rails == 0 || (again.net_address.key == port.net_address.key &&
                                             memcmp(again.net_address.addresses, port.net_address.addresses,
                                                    again.net_address.address_size) == 0));
    return true;
}

static void seed_port(const char *name, dn_net_address net_address, size_t lost_letters)
{
    char text[DN_PORT_NAME_ROOM];
    dn_port_name_write(&(dn_port_facts){{1, {2, 3}}, net_address}, text);
    seed_add(text, strlen(text) - lost_letters);
    seed_end(name, lost_letters == 0);
}

void harness_seeds(void)
{
    dn_net_address net_address = {
        .name = dn_name_of(7, 1), .job_size = 2, .rails = 4, .address_size = 16, .host = "a"};
    seed_port("of one machine", (dn_net_address){0}, 0);
    seed_port("on the network", net_address, 0);
    seed_port("with its card cut short", net_address, 9);
    SEED("of another MPI", false, "tag#0$description#a$port#1$");
}
