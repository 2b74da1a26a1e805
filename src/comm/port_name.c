#include "comm/port_name.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

/* The fields of a network address before its host's name. */
enum { NET_ADDRESS_HEAD = offsetof(dn_net_address, host), ADDRESS_LETTERS = 128 };

static char *write_bytes(char *text, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text += sprintf(text, "%02x", ((const unsigned char *)bytes)[i]);
    return text;
}

void dn_port_name_write(const dn_port_facts *port, char *name)
{
    const dn_port_key *key = &port->key;
    dn_net_address net_address = port->net_address;
    char *end = name + sprintf(name, "dunlin-%016" PRIx64 ":%016" PRIx64 "%016" PRIx64, key->address,
                               key->secret[0], key->secret[1]);
    while (net_address.rails > 0 && 2 * net_address.rails * net_address.address_size > ADDRESS_LETTERS)
        net_address.rails--;
    if (net_address.rails == 0)
        return;
    *end++ = '@';
    end = write_bytes(end, &net_address, NET_ADDRESS_HEAD);
    end = write_bytes(end, net_address.addresses, (size_t)net_address.rails * net_address.address_size);
    sprintf(end, "@%.*s", (int)(name + DN_PORT_NAME_ROOM - end - 2), net_address.host);
}

static bool read_bytes(const char **text, void *bytes, size_t size)
{
    if (strspn(*text, "0123456789abcdef") < 2 * size)
        return false;
    for (size_t i = 0; i < size; i++, *text += 2)
        sscanf(*text, "%2hhx", (unsigned char *)bytes + i);
    return true;
}

static bool read_net_address(const char *text, dn_net_address *net_address)
{
    if (!read_bytes(&text, net_address, NET_ADDRESS_HEAD) || !dn_net_address_is_sound(net_address) ||
        !read_bytes(&text, net_address->addresses, (size_t)net_address->rails * net_address->address_size))
        return false;
    sscanf(text, "@%63s", net_address->host);
    return *text == '@';
}

int dn_port_name_read(const char *name, dn_port_facts *port)
{
    dn_port_key *key = &port->key;
    int length = 0;
    *port = (dn_port_facts){0};
    if (sscanf(name, "dunlin-%16" SCNx64 ":%16" SCNx64 "%16" SCNx64 "%n", &key->address, &key->secret[0],
               &key->secret[1], &length) != 3 ||
        (name[length] == '@' && !read_net_address(name + length + 1, &port->net_address)))
        return dn_error(MPI_ERR_PORT, "\"%.80s\" is not a name from MPI_Open_port", name);
    return MPI_SUCCESS;
}
