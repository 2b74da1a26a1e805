#include "comm/port_name.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

/* The fields of a card before its host's name. */
enum { CARD_HEAD = offsetof(dn_card, host), ADDRESS_LETTERS = 128 };

static char *write_bytes(char *text, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text += sprintf(text, "%02x", ((const unsigned char *)bytes)[i]);
    return text;
}

void dn_port_name_write(const dn_port_facts *port, char *name)
{
    const dn_port_key *key = &port->key;
    dn_card card = port->card;
    char *end = name + sprintf(name, "dunlin-%016" PRIx64 ":%016" PRIx64 "%016" PRIx64, key->address,
                               key->secret[0], key->secret[1]);
    while (card.rails > 0 && 2 * card.rails * card.address_size > ADDRESS_LETTERS)
        card.rails--;
    if (card.rails == 0)
        return;
    *end++ = '@';
    end = write_bytes(end, &card, CARD_HEAD);
    end = write_bytes(end, card.addresses, (size_t)card.rails * card.address_size);
    sprintf(end, "@%.*s", (int)(name + DN_PORT_NAME_ROOM - end - 2), card.host);
}

static bool read_bytes(const char **text, void *bytes, size_t size)
{
    if (strspn(*text, "0123456789abcdef") < 2 * size)
        return false;
    for (size_t i = 0; i < size; i++, *text += 2)
        sscanf(*text, "%2hhx", (unsigned char *)bytes + i);
    return true;
}

static bool read_card(const char *text, dn_card *card)
{
    if (!read_bytes(&text, card, CARD_HEAD) || !dn_card_is_sound(card) ||
        !read_bytes(&text, card->addresses, (size_t)card->rails * card->address_size))
        return false;
    sscanf(text, "@%63s", card->host);
    return *text == '@';
}

int dn_port_name_read(const char *name, dn_port_facts *port)
{
    dn_port_key *key = &port->key;
    int length = 0;
    *port = (dn_port_facts){0};
    if (sscanf(name, "dunlin-%16" SCNx64 ":%16" SCNx64 "%16" SCNx64 "%n", &key->address, &key->secret[0],
               &key->secret[1], &length) != 3 ||
        (name[length] == '@' && !read_card(name + length + 1, &port->card)))
        return dn_error(MPI_ERR_PORT, "\"%.80s\" is not a name from MPI_Open_port", name);
    return MPI_SUCCESS;
}
