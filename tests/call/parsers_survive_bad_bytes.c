/* ranks: 1 */
/* labels: call */
/* The parsers read what protocol 2 prescribes, refuse each malformed piece, and stay inside any bytes at all.
 * The bytes here are written out by hand, so a change of the format cannot pass unnoticed. */
#include "catalogue.h"
#include "directory.h"
#include "groups.h"
#include "header.h"
#include "schema.h"

#define BYTES(text) ((dn_cursor){(const uint8_t *)(text), sizeof(text) - 1})
#define WORD64(low) low "\0\0\0\0\0\0\0"

static const dn_shape pair = {false, 1, 2, 2}, varying = {false, 2, 0, DUNLIN_VARYING};
static const dn_shape *const shapes[] = {&pair, &varying};
static const dn_address second_of_two = {.senders = 2, .receivers = 2, .rank = 1};

// clang-format off
/* Method 5 with those shapes. Sender 0 scatters the first. Sender 1 has the second in payloads, and one more
 * payload for receiver 0 alone. */
static const char values[] =
    WORD64("\x22") "\x14\5\0\0"  "\1xxyy" "\0\1hi"                  "parts"  WORD64("\x09") WORD64("\0")
    WORD64("\x1e") "\x14\5\0\0"  "\0zz"   "\2"      "\0\0\1" "\2\0\2"         WORD64("\4")   WORD64("\6");
static const char failures[] =
    WORD64("\x0f") "\2\0\0\0"  "\1\1\4\0s.m\0no\0"
    WORD64("\x05") "\1\xff\xff\xff\7";
static const char alarm_bytes[] = WORD64("\0") "\3\5" "\1\1\4\0s.m\0no\0";

/* Of a 4 x 6 array: rows 1 and 2 of columns 0, 1, 4 and 5, column-major. Then a list of 2, and its entries. */
static const char parts[] = "\2\1\4\6\0" "\1\2\0\0" "\0\4\2\4"   "\2\0\4\6\1\2"   "\0\x0b\0" "\0\x0c\1";

static const char schema_text[] = "{id: int16, names: string[], m: byte[,]}";
static const char encoded[] =
    "\7\0"  WORD64("\2") WORD64("\2") "ab" "\xff\xff\xff\xff\xff\xff\xff\xff"
    WORD64("\2") WORD64("\1") "x" WORD64("\1") "y";
// clang-format on
static const char catalogue[] = "a.x\0() -> ()\0() -> ()\0\0B.y\0(any int32) -> ()\0alias\0\1";

static void check_piece(dn_cursor piece, const char *expected)
{
    CHECK_EQUAL(piece.size, strlen(expected));
    CHECK(memcmp(piece.data, expected, piece.size) == 0);
}

static void read_values(void)
{
    dn_header headers[2];
    CHECK_EQUAL(dn_bundle_parse(BYTES(values), &second_of_two, headers), DN_WAITS | DN_PAYLOADS);
    CHECK_EQUAL(headers[1].method, 5);
    check_piece(headers[0].parts, "parts");
    const char *expected[][2] = {{"yy", "hi"}, {"zz", NULL}};
    for (int sender = 0; sender < 2; sender++) {
        for (int i = 0; i < LENGTH(shapes); i++) {
            CHECK(dn_header_take_value(&headers[sender], &second_of_two, shapes[i]));
            if (expected[sender][i])
                check_piece(headers[sender].piece, expected[sender][i]);
            else
                CHECK(!headers[sender].piece.data);
        }
        CHECK_EQUAL(headers[sender].body.size, 0);
    }
    CHECK_EQUAL(headers[0].slot, DN_NO_SLOT);
    CHECK_EQUAL(headers[1].slot, 2);
    dn_header_pass_payload(&headers[1], &second_of_two);
    CHECK_EQUAL(headers[1].slot, DN_NO_SLOT);
}

static void read_failures_and_catalogue(void)
{
    dn_header headers[2];
    CHECK_EQUAL(dn_bundle_parse(BYTES(failures), &second_of_two, headers), DN_FAILED | DN_STOP);
    CHECK_EQUAL(headers[1].notices, 7);
    CHECK_FAILURE(dn_bundle_failures(headers, 2, DUNLIN_SERVER), DUNLIN_METHOD_FAILED, "server 3 in s.m: no");

    dn_alarm alarm;
    CHECK(!dn_alarm_read(BYTES(failures), &alarm));
    CHECK(dn_alarm_read(BYTES(alarm_bytes), &alarm));
    CHECK_EQUAL(alarm.call, 3);
    CHECK_EQUAL(alarm.patience, 5);
    CHECK_FAILURE(alarm.failure, DUNLIN_METHOD_FAILED, "server 3 in s.m: no");

    dn_catalogue list;
    CHECK(dn_catalogue_parse(BYTES(catalogue), &list));
    CHECK_STRING(dn_catalogue_find(&list, "b.Y")->signature, "(any int32) -> ()");
    CHECK(dn_catalogue_find(&list, "b.Y")->chooses);
    free(list.entries);
    CHECK(!dn_catalogue_parse(BYTES("b\0s\0s\0\0a\0s\0s\0\0"), &list));
    free(list.entries);
    CHECK(!dn_signatures_agree("(any int32)", "(array int32)"));
}

/* The bytes are a sender's part, a receiver's, and the entries of either. False if they do not fit. */
static bool match_parts(dn_cursor bytes, dn_bytes matches[2])
{
    const dunlin_part *both[2] = {dn_part_read(&bytes, 1)};
    both[1] = both[0] ? dn_part_read(&bytes, 1) : NULL;
    bool fit = both[1] && dn_parts_have_same_shape(both[0], both[1]);
    if (fit) {
        dunlin_failure_free(dn_cover_check((dn_parts){both, 2}));
        dn_directory_side sender = {{&both[0], 1}, &bytes, &(int){0}, &matches[0]};
        dn_directory_side receiver = {{&both[1], 1}, &bytes, &(int){0}, &matches[1]};
        dunlin_failure *failure = dn_directory_match(&sender, &receiver, 9);
        fit = !failure;
        dunlin_failure_free(failure);
    }
    dn_parts_clear(both, 2);
    return fit;
}

static void read_parts(void)
{
    dn_bytes matches[2] = {0};
    CHECK(match_parts(BYTES(parts), matches));
    CHECK_EQUAL(matches[0].size, 6);
    CHECK(memcmp(matches[0].data, "\x09\0\6\x09\0\1", 6) == 0);
    CHECK_EQUAL(matches[1].size, 6);
    CHECK(memcmp(matches[1].data, "\x09\0\0\x09\0\1", 6) == 0);
    dn_bytes_free(&matches[0]);
    dn_bytes_free(&matches[1]);
}

/* The struct, in memory of exactly the size that it and its strings and lists need, or NULL. */
static void *decode(const dn_schema *schema, dn_cursor bytes)
{
    dn_arena arena = {.used = schema->size};
    dunlin_failure *failure = dn_schema_decode(schema, bytes, NULL, &arena);
    dunlin_failure_free(failure);
    if (failure)
        return NULL;
    arena = (dn_arena){dn_allocate(arena.used, 1), schema->size};
    CHECK_OK(dn_schema_decode(schema, bytes, arena.start, &arena));
    return arena.start;
}

static dn_schema *known_schema;

static void read_schema(void)
{
    dn_bytes bytes = {0};
    CHECK_OK(dn_schema_parse(schema_text, &bytes, &known_schema));
    CHECK_STRING((const char *)bytes.data, "{id: int16, names: string[], m: byte[][]}");
    struct {
        int16_t id;
        dunlin_list names;
        dunlin_matrix m;
    } *value = decode(known_schema, BYTES(encoded));
    CHECK(value && value->id == 7 && value->names.count == 2 && value->m.rows == 2 && value->m.columns == 1);
    CHECK_STRING(((const char *const *)value->names.items)[0], "ab");
    CHECK(!((const char *const *)value->names.items)[1]);
    CHECK(memcmp(value->m.items, "xy", 2) == 0);

    bytes.size = 0;
    CHECK(!dn_schema_encode(known_schema, value, &bytes));
    CHECK_EQUAL(bytes.size, BYTES(encoded).size);
    CHECK(memcmp(bytes.data, encoded, bytes.size) == 0);
    free(value);
    dn_bytes_free(&bytes);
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
    refuse(BYTES("\0\0\0"));                                     /* a short head */
    refuse(BYTES("\x12\0\0\0" WORD64("\0") WORD64("\0")));       /* fails, with payloads */
    refuse(BYTES("\1\0\0\0"));                                   /* a stop without its number */
    refuse(BYTES("\1\0\0\0\0x"));                                /* a stop with a body */
    refuse(BYTES("\x10\0\0\0x" WORD64("\2") WORD64("\0")));      /* entries longer than the header */
    refuse(BYTES("\x10\0\0\0\1\1\2" WORD64("\0") WORD64("\3"))); /* a payload for nobody */
    refuse(BYTES("\x10\0\0\0\1\1" WORD64("\0") WORD64("\2")));   /* a list cut short */
    refuse(BYTES("\2\0\0\0\1\1\1\0s\0no end"));                  /* a string without its zero */
    refuse(BYTES("\2\0\0\0\x63\1\1\0\0\0"));                     /* an unknown cause */
    refuse(BYTES("\2\0\0\0\1\1\xff\xff\xff\xff\x7f\0\0\0"));     /* a rank beyond int */
}

static void check_inside(dn_cursor part, dn_cursor whole)
{
    CHECK(part.size == 0 || (part.data >= whole.data && part.size <= whole.size &&
                             part.data + part.size <= whole.data + whole.size));
}

static void parse_as_bundle(dn_cursor bytes)
{
    dn_header headers[2];
    dn_bundle_parse(bytes, &second_of_two, headers);
    dunlin_failure_free(dn_bundle_failures(headers, 2, DUNLIN_CLIENT));
    for (dn_header *header = headers; header < headers + 2; header++) {
        check_inside(header->parts, bytes);
        for (int i = 0; i < LENGTH(shapes) && dn_header_take_value(header, &second_of_two, shapes[i]); i++)
            check_inside(header->piece, bytes);
        while (header->slot != DN_NO_SLOT)
            dn_header_pass_payload(header, &second_of_two);
    }
}

static void parse_as_schema(dn_cursor bytes)
{
    char *text = strndup((const char *)bytes.data, bytes.size);
    dn_bytes canonical = {0};
    dn_schema *schema;
    dunlin_failure_free(dn_schema_parse(text, &canonical, &schema));
    if (schema)
        free(decode(schema, BYTES(encoded)));
    dn_schema_free(schema);
    dn_bytes_free(&canonical);
    free(text);
}

static void parse_anything(dn_cursor bytes)
{
    dn_catalogue list;
    dn_catalogue_parse(bytes, &list);
    free(list.entries);
    dn_alarm alarm;
    if (dn_alarm_read(bytes, &alarm))
        dunlin_failure_free(alarm.failure);
    dn_bytes matches[2] = {0};
    match_parts(bytes, matches);
    dn_bytes_free(&matches[0]);
    dn_bytes_free(&matches[1]);
    free(decode(known_schema, bytes));
    parse_as_bundle(bytes);
    parse_as_schema(bytes);
}

/* Each copy has memory of exactly its size, so that AddressSanitizer sees a read past it. */
static void parse_mutations(dn_cursor seed)
{
    random_state random = {seed.size};
    for (int round = 0; round < 8000; round++) {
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
    read_parts();
    read_schema();
    refuse_malformed_headers();
    parse_mutations(BYTES(values));
    parse_mutations(BYTES(failures));
    parse_mutations(BYTES(alarm_bytes));
    parse_mutations(BYTES(catalogue));
    parse_mutations(BYTES(parts));
    parse_mutations(BYTES(schema_text));
    parse_mutations(BYTES(encoded));
    dn_schema_free(known_schema);
}
