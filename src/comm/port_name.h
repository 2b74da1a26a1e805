/* The name of a port: "dunlin-ADDRESS:SECRET", and for one on the network also "@CARD@HOST".
 *
 * ADDRESS is that of an abstract Unix socket, which any process of the machine can see. A caller must show
 * SECRET. CARD is what a caller on another machine needs of the owner's card. */
#pragma once

#include "transport/card.h"

typedef struct {
    uint64_t address, secret[2];
} dn_port_key;

typedef struct {
    dn_port_key key;
    dn_card card; /* has no rails unless the port is on the network; `machine` is dn_machine_identity() */
} dn_port_facts;

/* A name is shorter than the room for it in every ABI. Rails and letters of the host are left out to fit. */
enum { DN_PORT_NAME_ROOM = 256 };

void dn_port_name_write(const dn_port_facts *port, char *name);
int dn_port_name_read(const char *name, dn_port_facts *port);
