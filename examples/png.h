/* Writes a picture of 256 colours as an uncompressed PNG file, so that the examples need no other library. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef uint8_t png_palette[256][3]; /* red, green, blue */

typedef struct {
    FILE *file;
    uint32_t crc; /* of the chunk being written */
} png_stream;

static void png_bytes(png_stream *png, const void *bytes, size_t count)
{
    fwrite(bytes, 1, count, png->file);
    for (size_t i = 0; i < count; i++) {
        png->crc ^= ((const uint8_t *)bytes)[i];
        for (int bit = 0; bit < 8; bit++)
            png->crc = png->crc >> 1 ^ (png->crc & 1 ? 0xedb88320 : 0);
    }
}

static void png_number(png_stream *png, uint32_t value)
{
    png_bytes(png, (uint8_t[]){value >> 24, value >> 16, value >> 8, value}, 4);
}

static void png_begin_chunk(png_stream *png, const char *name, uint32_t length)
{
    png_number(png, length);
    png->crc = UINT32_MAX;
    png_bytes(png, name, 4);
}

static void png_end_chunk(png_stream *png)
{
    png_number(png, ~png->crc);
}

/* A zlib stream with one stored block for each row, and then the Adler-32 sum of what the blocks hold. */
static void png_rows(png_stream *png, int width, int height, const uint8_t *pixels)
{
    enum { ADLER_MODULUS = 65521 };
    uint32_t length = width + 1, low = 1, high = 0;
    png_begin_chunk(png, "IDAT", 2 + height * (5 + length) + 4);
    png_bytes(png, "\x78\x01", 2);
    for (int y = 0; y < height; y++) {
        png_bytes(png, (uint8_t[]){y == height - 1, length, length >> 8, ~length, ~length >> 8}, 5);
        for (int x = -1; x < width; x++) {
            uint8_t byte = x < 0 ? 0 : pixels[y * width + x]; /* a row starts with its filter: none */
            png_bytes(png, &byte, 1);
            low = (low + byte) % ADLER_MODULUS;
            high = (high + low) % ADLER_MODULUS;
        }
    }
    png_number(png, high << 16 | low);
    png_end_chunk(png);
}

/* The width is below 65,535. On failure, returns false with errno set. */
static bool png_write(const char *path, int width, int height, const uint8_t *pixels, png_palette palette)
{
    png_stream png = {.file = fopen(path, "wb")};
    if (!png.file)
        return false;
    png_bytes(&png, "\x89PNG\r\n\x1a\n", 8);

    png_begin_chunk(&png, "IHDR", 13);
    png_number(&png, width);
    png_number(&png, height);
    png_bytes(&png, (uint8_t[]){8, 3, 0, 0, 0}, 5); /* 8 bits a pixel, from a palette */
    png_end_chunk(&png);

    png_begin_chunk(&png, "PLTE", sizeof(png_palette));
    png_bytes(&png, palette, sizeof(png_palette));
    png_end_chunk(&png);

    png_rows(&png, width, height, pixels);

    png_begin_chunk(&png, "IEND", 0);
    png_end_chunk(&png);

    bool written = !ferror(png.file);
    return fclose(png.file) == 0 && written;
}
