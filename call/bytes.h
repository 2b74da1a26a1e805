/* call/bytes.h: memory, a growing string of bytes, and a cursor that never reads past its end.
 *
 * A number is written seven bits a byte, low bits first, with the top bit set in all bytes but the last. A
 * word has a fixed width, low byte first. A string ends with a zero byte. Nothing here calls MPI. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define DN_INLINE static inline __attribute__((always_inline))
#define DN_PRINTF(at) __attribute__((format(printf, at, at + 1)))
#define dn_likely(condition) __builtin_expect(!!(condition), 1)
#define dn_unlikely(condition) __builtin_expect(!!(condition), 0)

/* These end the process when memory is short: a rank that dropped out of a call would leave the others
 * waiting. */
_Noreturn void dn_out_of_memory(size_t size);
void *dn_allocate(size_t count, size_t size); /* zeroed */

/* Rounds up to a power of two. */
DN_INLINE size_t dn_align(size_t size, size_t alignment)
{
    return (size + alignment - 1) & -alignment;
}

/* Not tolower, which follows each process's locale. */
DN_INLINE int dn_lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : (unsigned char)letter;
}

/* Most values are one number. */
DN_INLINE void dn_copy(void *to, const void *from, size_t size)
{
    if (size == 4)
        memcpy(to, from, 4);
    else if (size == 8)
        memcpy(to, from, 8);
    else if (size > 0)
        memcpy(to, from, size);
}

DN_INLINE void dn_word_store(uint8_t *to, uint64_t word, size_t width)
{
    word = htole64(word);
    memcpy(to, &word, width);
}

DN_INLINE uint64_t dn_word_load(const uint8_t *from, size_t width)
{
    uint64_t word = 0;
    memcpy(&word, from, width);
    return le64toh(word);
}

/* Starts as {0}. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} dn_bytes;

void dn_bytes_grow(dn_bytes *bytes, size_t more);
void dn_bytes_free(dn_bytes *bytes);

/* Frees an array of them that dn_allocate made, or NULL. */
void dn_bytes_free_all(dn_bytes *all, int count);

/* Makes room for more bytes at the end, and gives their place. */
DN_INLINE uint8_t *dn_bytes_reserve(dn_bytes *bytes, size_t more)
{
    if (dn_unlikely(more >= bytes->capacity - bytes->size))
        dn_bytes_grow(bytes, more);
    return bytes->data + bytes->size;
}

/* The same, and counts them in. */
DN_INLINE uint8_t *dn_bytes_extend(dn_bytes *bytes, size_t more)
{
    uint8_t *place = dn_bytes_reserve(bytes, more);
    bytes->size += more;
    return place;
}

void dn_bytes_add(dn_bytes *bytes, const void *data, size_t size);
void dn_bytes_add_string(dn_bytes *bytes, const char *string);

DN_INLINE void dn_bytes_add_number(dn_bytes *bytes, uint64_t number)
{
    enum { MOST_WIDTH = 10 };
    uint8_t *to = dn_bytes_reserve(bytes, MOST_WIDTH);
    for (; number >= 0x80; number >>= 7)
        *to++ = (uint8_t)(number | 0x80);
    *to = (uint8_t)number;
    bytes->size = (size_t)(to + 1 - bytes->data);
}

/* Adds text. A zero follows it, but is not counted. */
DN_PRINTF(2) void dn_bytes_print(dn_bytes *bytes, const char *format, ...);

/* The bytes that are still to be read. Each dn_take function is false if they do not hold what it
 * asks for. */
typedef struct {
    const uint8_t *data;
    size_t size;
} dn_cursor;

DN_INLINE dn_cursor dn_bytes_cursor(const dn_bytes *bytes)
{
    return (dn_cursor){bytes->data, bytes->size};
}

DN_INLINE bool dn_take(dn_cursor *cursor, uint64_t size, dn_cursor *taken)
{
    if (dn_unlikely(size > cursor->size))
        return false;
    *taken = (dn_cursor){cursor->data, size};
    cursor->data += size;
    cursor->size -= size;
    return true;
}

DN_INLINE bool dn_take_word(dn_cursor *cursor, size_t width, uint64_t *word)
{
    dn_cursor taken;
    if (!dn_take(cursor, width, &taken))
        return false;
    *word = dn_word_load(taken.data, width);
    return true;
}

DN_INLINE bool dn_take_number(dn_cursor *cursor, uint64_t most, uint64_t *number)
{
    *number = 0;
    dn_cursor byte;
    for (int shift = 0; shift < 63 && dn_take(cursor, 1, &byte); shift += 7) {
        *number |= (uint64_t)(*byte.data & 0x7f) << shift;
        if (dn_likely(*byte.data < 0x80))
            return *number <= most;
    }
    return false;
}

bool dn_take_string(dn_cursor *cursor, const char **string);
