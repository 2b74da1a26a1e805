/* boot/pmi.h: the lines of the PMI wire protocol, version 1, for both of its ends.
 *
 * A line is "cmd=NAME key=value ...\n". Values hold no space, except that of "msg", which comes last. */
#pragma once

#include "boot/socket.h"

enum { DN_PMI_MAX_VALUE = 1024 };

typedef struct {
    char text[4 * DN_PMI_MAX_VALUE]; /* without the newline */
    dn_parcel parcel;
} dn_pmi_line;

/* Adds the newline. `parcel` may be NULL. */
__attribute__((format(printf, 3, 4))) bool dn_pmi_send(int connection, const dn_parcel *parcel,
                                                       const char *format, ...);

/* Waits for the answer to a request, and passes over empty lines. False if the connection ends, or if the
 * answer's "rc" is not 0. */
bool dn_pmi_receive(int connection, dn_pmi_line *answer);

/* Where the value of `key` starts in `line`, or an empty string. */
const char *dn_pmi_find(const char *line, const char *key);

bool dn_pmi_has(const char *line, const char *key, const char *value);

/* Copies the value of `key`, or as much of it as fits. */
void dn_pmi_copy(const char *line, const char *key, char *value, size_t room);

/* Bytes travel in hexadecimal. Trailing zeroes are left out, and other runs of them are "z" and a byte that
 * counts them, which shortens an address to a third. `text` needs room for 2 * size + 1 characters. */
void dn_pmi_encode(const void *bytes, size_t size, char *text);
void dn_pmi_decode(const char *text, void *bytes, size_t size);

/* The value of `key` as a decimal number, or 0. */
long long dn_pmi_number(const char *line, const char *key);
