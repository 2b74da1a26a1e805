/* The name of a port: "dunlin-ADDRESS:SECRET", and for one on the network also "@ENDPOINT@HOST".
 *
 * ADDRESS is that of an abstract Unix socket, which any process of the node can see. A caller must show
 * SECRET. ENDPOINT is what a caller on another node needs of the owner's network address. */
#pragma once

#include "transport/net_address.h"

typedef struct {
    uint64_t address, secret[2];
} dn_port_key;

typedef struct {
    dn_port_key key;
    /* It has no rails unless the port is on the network. Its `node` is dn_node_identity(). */
    dn_net_address net_address;
} dn_port_facts;

/* A name is shorter than the room for it in every ABI. Rails and letters of the host are left out to fit. */
enum { DN_PORT_NAME_ROOM = 256 };

void dn_port_name_write(const dn_port_facts *port, char *name);
int dn_port_name_read(const char *name, dn_port_facts *port);
