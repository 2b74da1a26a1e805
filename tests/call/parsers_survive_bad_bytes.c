/* ranks: 1 */
/* labels: call */
/* The parsers read what protocol 1 prescribes, refuse each malformed piece, and stay inside any bytes at all.
 * The bytes here are written out by hand, so a change of the format cannot pass unnoticed. */
#include "catalogue.h"
#include "groups.h"
#include "header.h"

#define BYTES(text) ((dn_cursor){(const uint8_t *)(text), sizeof(text) - 1})
#define WORD64(low) low "\0\0\0\0\0\0\0"

static const dn_shape pair = {false, 1, 2}, varying = {false, 2, 0}, array = {true, 1, 0};
static const dn_shape *const shapes[] = {&pair, &varying, &array};
static const dn_address second_of_two = {.senders = 2, .receivers = 2, .rank = 1};

/* Method 5 with those three shapes. Sender 0 scatters the first, and has "abc" of the array "abcd". */
// clang-format off
static const char values[] =
    WORD64("\x20") "\x34\5\0\0"  "\1"    "\0\1hi" "\1\0\3\4"  "\0\4xxab" "\1\3yyc"  WORD64("\x09")
    WORD64("\x18") "\x34\5\0\0"  "\0zz"  "\0\0"   "\1\3\1\4"             "\1\1d"    WORD64("\x09");
static const char failures[] =
    WORD64("\x0f") "\2\0\0\0"  "\1\1\4\0s.m\0no\0"
    WORD64("\x04") "\1\xff\xff\xff";
// clang-format on
static const char catalogue[] = "a.x\0() -> ()\0B.y\0(any int32) -> ()\0";

static void check_piece(dn_cursor piece, const char *expected)
{
    CHECK_EQUAL(piece.size, strlen(expected));
    CHECK(memcmp(piece.data, expected, piece.size) == 0);
}

static void read_values(void)
{
    const char *expected[][2] = {{"yy", "zz"}, {"hi", ""}, {"c", "d"}};
    dn_header headers[2];
    dn_array_block block;
    CHECK_EQUAL(dn_bundle_parse(BYTES(values), &second_of_two, headers),
                DN_WAITS | DN_PAYLOADS | DN_ENCLOSED);
    CHECK_EQUAL(headers[1].method, 5);
    for (int i = 0; i < LENGTH(shapes); i++) {
        CHECK_OK(dn_bundle_take_value(headers, &second_of_two, shapes[i], &block));
        check_piece(headers[0].piece, expected[i][0]);
        check_piece(headers[1].piece, expected[i][1]);
    }
    CHECK_EQUAL(block.first, 2);
    CHECK_OK(dn_bundle_check_end(headers, 2));
}

static void read_failures_and_catalogue(void)
{
    dn_header headers[2];
    CHECK_EQUAL(dn_bundle_parse(BYTES(failures), &second_of_two, headers), DN_FAILED | DN_STOP);
    CHECK_FAILURE(dn_bundle_failures(headers, 2, DUNLIN_SERVER), DUNLIN_METHOD_FAILED, "server 3 in s.m: no");

    dn_catalogue list;
    CHECK(dn_catalogue_parse(BYTES(catalogue), &list));
    CHECK_STRING(dn_catalogue_find(&list, "b.Y")->signature, "(any int32) -> ()");
    free(list.entries);
    CHECK(!dn_catalogue_parse(BYTES("b\0s\0a\0s\0"), &list));
    free(list.entries);
    CHECK(!dn_signatures_agree("(any int32)", "(array int32)"));
}

static void refuse(dn_cursor header)
{
    dn_header parsed;
    dn_bundle_parse(header, &(dn_address){1, 2, 0}, &parsed);
    CHECK_FAILURE(dn_bundle_failures(&parsed, 1, DUNLIN_CLIENT), DUNLIN_BAD_PROTOCOL,
                  "client 0: its message cannot be read");
}

static void refuse_malformed_headers(void)
{
    refuse(BYTES("\0\0\0"));                                 /* a short head */
    refuse(BYTES("\3\0\0\0"));                               /* stops and fails */
    refuse(BYTES("\1\0\0\0x"));                              /* a stop with a body */
    refuse(BYTES("\x10\0\0\0x" WORD64("\2")));               /* values longer than the header */
    refuse(BYTES("\x10\0\0\0\2\1" WORD64("\0")));            /* a payload for nobody */
    refuse(BYTES("\x10\0\0\0\1\1\1\1" WORD64("\0")));        /* two payloads for one receiver */
    refuse(BYTES("\x30\0\0\0\0\5abc" WORD64("\0")));         /* a payload cut short */
    refuse(BYTES("\2\0\0\0\1\1\1\0s\0no end"));              /* a string without its zero */
    refuse(BYTES("\2\0\0\0\x63\1\1\0\0\0"));                 /* an unknown cause */
    refuse(BYTES("\2\0\0\0\1\1\xff\xff\xff\xff\x7f\0\0\0")); /* a rank beyond int */
}

static void check_inside(dn_cursor part, dn_cursor whole)
{
    CHECK(part.size == 0 || (part.data >= whole.data && part.size <= whole.size &&
                             part.data + part.size <= whole.data + whole.size));
}

static void parse_anything(dn_cursor bytes)
{
    dn_catalogue list;
    dn_catalogue_parse(bytes, &list);
    free(list.entries);

    dn_header headers[2];
    dn_bundle_parse(bytes, &second_of_two, headers);
    dunlin_failure_free(dn_bundle_failures(headers, 2, DUNLIN_CLIENT));
    for (int sender = 0; sender < 2; sender++)
        if (!(headers[sender].flags & DN_ENCLOSED))
            headers[sender].payload = bytes;
    dunlin_failure *failure = NULL;
    for (int i = 0; i < LENGTH(shapes) && !failure; i++) {
        failure = dn_bundle_take_value(headers, &second_of_two, shapes[i], &(dn_array_block){0});
        check_inside(headers[0].piece, bytes);
        check_inside(headers[1].piece, bytes);
    }
    dunlin_failure_free(failure);
}

/* Each copy has memory of exactly its size, so that AddressSanitizer sees a read past it. */
static void parse_mutations(dn_cursor seed)
{
    random_state random = {seed.size};
    for (int round = 0; round < 20000; round++) {
        size_t size = round % 4 ? seed.size : (size_t)random_between(&random, 1, (int)seed.size);
        uint8_t *bytes = memcpy(dn_allocate(size, 1), seed.data, size);
        for (int changes = random_between(&random, 1, 3); changes > 0; changes--)
            bytes[random_next(&random) % size] = (uint8_t)random_between(&random, 0, round % 2 ? 8 : 255);
        parse_anything((dn_cursor){bytes, size});
        free(bytes);
    }
}

int main(void)
{
    read_values();
    read_failures_and_catalogue();
    refuse_malformed_headers();
    parse_mutations(BYTES(values));
    parse_mutations(BYTES(failures));
    parse_mutations(BYTES(catalogue));
}
