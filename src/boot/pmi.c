/* boot/pmi.c: the lines of the PMI wire protocol. */
#include "boot/pmi.h"

#include "base/compiler.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool dn_pmi_send(int connection, const dn_parcel *parcel, const char *format, ...)
{
    dn_pmi_line line;
    va_list values;

    va_start(values, format);
    vsnprintf(line.text, sizeof line.text, format, values);
    va_end(values);
    size_t length = strcspn(line.text, "\n");
    line.text[length] = '\n';
    return dn_socket_send(connection, line.text, length + 1, parcel);
}

bool dn_pmi_receive(int connection, dn_pmi_line *answer)
{
    size_t length = 0;

    answer->parcel.count = 0;
    while (length == 0 || answer->text[length - 1] != '\n') {
        ssize_t received = dn_socket_read(connection, answer->text + length, sizeof answer->text - length, 0,
                                          &answer->parcel);
        if (received <= 0) {
            strcpy(answer->text, "msg=the launcher does not answer");
            return false;
        }
        size_t empty = 0;
        for (length += received; empty < length && answer->text[empty] == '\n';)
            empty++;
        length -= empty;
        memmove(answer->text, answer->text + empty, length);
    }
    *(char *)rawmemchr(answer->text, '\n') = '\0';
    return dn_pmi_number(answer->text, "rc") == 0;
}

const char *dn_pmi_find(const char *line, const char *key)
{
    size_t length = strlen(key);

    for (; *line; line += strcspn(line, " ")) {
        line += strspn(line, " ");
        if (strncmp(line, key, length) == 0 && line[length] == '=')
            return line + length + 1;
    }
    return line;
}

bool dn_pmi_has(const char *line, const char *key, const char *value)
{
    const char *found = dn_pmi_find(line, key);
    return strcspn(found, " ") == strlen(value) && strncmp(found, value, strlen(value)) == 0;
}

void dn_pmi_copy(const char *line, const char *key, char *value, size_t room)
{
    const char *found = dn_pmi_find(line, key);
    snprintf(value, room, "%.*s", (int)strcspn(found, " "), found);
}

void dn_pmi_encode(const void *bytes, size_t size, char *text)
{
    const unsigned char *each = bytes;

    /* One byte stays, since not every launcher stores an empty value. */
    while (size > 1 && each[size - 1] == 0)
        size--;
    for (size_t i = 0; i < size;) {
        size_t zeroes = 0;
        while (i + zeroes < size && each[i + zeroes] == 0 && zeroes < UCHAR_MAX)
            zeroes++;
        text += zeroes > 1 ? sprintf(text, "z%02zx", zeroes) : sprintf(text, "%02x", each[i]);
        i += dn_max(zeroes, 1U);
    }
}

void dn_pmi_decode(const char *text, void *bytes, size_t size)
{
    unsigned char *each = memset(bytes, 0, size);

    for (size_t i = 0; i < size; text += 2) {
        bool is_run = *text == 'z';
        text += is_run;
        if (!text[0] || !text[1])
            break;
        unsigned char byte = strtol((char[]){text[0], text[1], '\0'}, NULL, 16);
        if (is_run)
            i += byte;
        else
            each[i++] = byte;
    }
}

long long dn_pmi_number(const char *line, const char *key)
{
    return strtoll(dn_pmi_find(line, key), NULL, 10);
}
