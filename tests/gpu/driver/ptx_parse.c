/* Turns the text of a kernel into instructions, and checks the widths of their registers as ptxas would. */
#include "ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

typedef char name[LONGEST_NAME];

typedef struct {
    const char *rest;
    name token; /* the next one, or "" at the end */
    program *made;
    name register_names[MOST_REGISTERS];
    int register_bits[MOST_REGISTERS];
    name labels[MOST_INSTRUCTIONS], targets[MOST_INSTRUCTIONS]; /* by instruction */
} parser;

static const struct mnemonic {
    const char *name;
    opcode opcode;
    const char *classes; /* of the types that it takes */
    int sources, outcomes;
} mnemonics[] = {
    {"mov", MOVE, "usbf", 1},
    {"ld.param", MOVE, "usb"},
    {"add", ADD, "us", 2},
    {"add.rn", ADD, "f", 2},
    {"sub", SUBTRACT, "us", 2},
    {"mul.lo", MULTIPLY, "us", 2},
    {"mul.rn", MULTIPLY, "f", 2},
    {"mad.lo", MULTIPLY_ADD, "us", 3},
    {"mad.wide", MULTIPLY_ADD, "u", 3},
    {"div", DIVIDE, "u", 2},
    {"min", MINIMUM, "us", 2},
    {"max", MAXIMUM, "us", 2},
    {"and", AND, "bp", 2},
    {"or", OR, "bp", 2},
    {"xor", EXCLUSIVE_OR, "bp", 2},
    {"shl", SHIFT_LEFT, "b", 2},
    {"shr", SHIFT_RIGHT, "ub", 2},
    {"setp.eq", COMPARE, "usbf", 2, EQUAL},
    {"setp.ne", COMPARE, "usbf", 2, LESS | GREATER},
    {"setp.lt", COMPARE, "usf", 2, LESS},
    {"setp.le", COMPARE, "usf", 2, LESS | EQUAL},
    {"setp.gt", COMPARE, "usf", 2, GREATER},
    {"setp.ge", COMPARE, "usf", 2, GREATER | EQUAL},
    {"setp.nan", COMPARE, "f", 2, UNORDERED},
    {"selp", SELECT, "usbf", 3},
    {"cvt.u16", CONVERT, "u", 1},
    {"cvt.u32", CONVERT, "u", 1},
    {"cvt.u64", CONVERT, "u", 1},
    {"cvt.f32", CONVERT, "f", 1},
    {"cvt.rn.f16", CONVERT, "f", 1},
    {"ld.global", LOAD, "usbf", 1},
    {"ld.global.v2", LOAD, "usbf", 2},
    {"st.global", STORE, "usbf", 1},
    {"st.global.v2", STORE, "usbf", 2},
};

/* ---- Tokens ---- */

static _Noreturn void refuse(const parser *self, const char *complaint, const char *word)
{
    die("PTX: %s \"%s\", before \"%s%.40s\"", complaint, word, self->token, self->rest);
}

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || (character && strchr("_.%-", character));
}

static void advance(parser *self)
{
    self->rest += strspn(self->rest, " \t\n");
    size_t length = *self->rest != 0;
    while (is_in_word(*self->rest) && is_in_word(self->rest[length]))
        length++;
    if (length >= LONGEST_NAME)
        refuse(self, "a word is too long after", self->token);
    memcpy(self->token, self->rest, length);
    self->token[length] = 0;
    self->rest += length;
}

static void take(parser *self, name word)
{
    memcpy(word, self->token, sizeof(name));
    advance(self);
}

static bool accept(parser *self, const char *word)
{
    bool is_there = strcmp(self->token, word) == 0;
    if (is_there)
        advance(self);
    return is_there;
}

static void expect(parser *self, const char *word)
{
    if (!accept(self, word))
        refuse(self, "expected", word);
}

static int64_t take_number(parser *self)
{
    char *end;
    int64_t value = strtoll(self->token, &end, 0);
    if (*end || end == self->token)
        refuse(self, "expected", "a number");
    advance(self);
    return value;
}

static int find(name *names, int count, const char *wanted)
{
    while (count-- > 0 && strcmp(names[count], wanted) != 0)
        continue;
    return count;
}

static ptx_type type_named(const parser *self, const char *suffix)
{
    if (strcmp(suffix, ".pred") == 0)
        return (ptx_type){'p', 1};
    int bits = suffix[0] == '.' && suffix[1] ? atoi(suffix + 2) : 0;
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        refuse(self, "there is no type", suffix);
    return (ptx_type){suffix[1], bits};
}

/* ---- Registers ---- */

static int add_register(parser *self, const char *word, int bits, uint64_t value)
{
    int number = self->made->register_count++;
    if (number == MOST_REGISTERS || (*word && find(self->register_names, number, word) >= 0))
        refuse(self, "there are too many registers, or a second", word);
    memcpy(self->register_names[number], word, strlen(word));
    self->register_bits[number] = bits;
    self->made->registers[number] = value;
    return number;
}

static void declare(parser *self, int bits)
{
    add_register(self, self->token, bits, UINT64_C(0x0101010101010101) * UNWRITTEN & mask_of(bits));
    advance(self);
}

static int take_register(parser *self, int bits, bool may_be_wider)
{
    int number = find(self->register_names, self->made->register_count, self->token);
    if (number <= ALWAYS)
        refuse(self, "there is no register", self->token);
    if (self->register_bits[number] < bits || (self->register_bits[number] > bits && !may_be_wider))
        refuse(self, "the instruction has another width than", self->token);
    advance(self);
    return number;
}

static int take_source(parser *self, int bits, bool may_be_wider)
{
    if (!isdigit((unsigned char)*self->token) && *self->token != '-')
        return take_register(self, bits, may_be_wider);
    return add_register(self, "", bits, (uint64_t)take_number(self) & mask_of(bits));
}

/* ---- Instructions ---- */

static void parse_address(parser *self, instruction *it)
{
    expect(self, "[");
    it->operands[0] = take_register(self, 64, false);
    it->offset = accept(self, "+") ? take_number(self) : 0;
    expect(self, "]");
}

static void parse_access(parser *self, instruction *it)
{
    if (it->opcode == STORE) {
        parse_address(self, it);
        expect(self, ",");
    }
    for (int i = 1; i <= it->values; i++) {
        if (it->values > 1)
            expect(self, i == 1 ? "{" : ",");
        it->operands[i] = take_register(self, it->type.bits, it->type.class != 'f');
    }
    if (it->values > 1)
        expect(self, "}");
    it->result_mask = mask_of(self->register_bits[it->operands[1]]);
    if (it->opcode == LOAD) {
        expect(self, ",");
        parse_address(self, it);
    }
}

static void parse_parameter(parser *self, instruction *it)
{
    expect(self, ",");
    expect(self, "[");
    it->operands[1] = take_register(self, it->type.bits, false);
    if (it->operands[1] >= FIRST_PARAMETER + self->made->parameter_count)
        refuse(self, "there is no parameter", self->register_names[it->operands[1]]);
    expect(self, "]");
}

static void parse_arithmetic(parser *self, instruction *it, const struct mnemonic *mnemonic)
{
    if (it->opcode == CONVERT)
        it->type = type_named(self, strrchr(mnemonic->name, '.'));
    bool is_wide = strstr(mnemonic->name, ".wide"), is_lax = it->opcode == CONVERT && it->type.class != 'f';
    int result_bits = it->opcode == COMPARE ? 1 : it->type.bits << is_wide;
    it->operands[0] = take_register(self, result_bits, is_lax);
    it->result_mask = mask_of(result_bits);
    if (mnemonic->sources == 0)
        parse_parameter(self, it);
    for (int i = 1; i <= mnemonic->sources; i++) {
        bool is_distance = i == 2 && (it->opcode == SHIFT_LEFT || it->opcode == SHIFT_RIGHT);
        int bits = i == 3        ? (it->opcode == SELECT ? 1 : result_bits)
                   : is_distance ? 32
                                 : it->source_type.bits;
        expect(self, ",");
        it->operands[i] = take_source(self, bits, is_lax);
    }
}

static void parse_typed(parser *self, instruction *it, char *word)
{
    char *suffix = strrchr(word, '.');
    if (!suffix)
        refuse(self, "the stand-in has no instruction", word);
    it->type = it->source_type = type_named(self, suffix);
    *suffix = 0;
    for (const struct mnemonic *each = mnemonics; each < mnemonics + COUNT(mnemonics); each++) {
        if (strcmp(each->name, word) != 0 || !strchr(each->classes, it->type.class))
            continue;
        it->opcode = each->opcode;
        it->outcomes = each->outcomes;
        it->values = each->sources;
        if (it->opcode == LOAD || it->opcode == STORE)
            parse_access(self, it);
        else if (it->type.class != 'f' || it->type.bits >= 32 || it->opcode == CONVERT)
            parse_arithmetic(self, it, each);
        else
            break;
        return;
    }
    *suffix = '.';
    refuse(self, "the stand-in has no instruction", word);
}

static void parse_statement(parser *self)
{
    int index = self->made->length;
    instruction *it = &self->made->code[index];
    if (index == MOST_INSTRUCTIONS - 1)
        refuse(self, "there are too many instructions in", self->made->name);
    if (accept(self, "@")) {
        it->is_negated = accept(self, "!");
        it->guard = take_register(self, 1, false);
    }
    name word;
    take(self, word);
    if (it->guard == ALWAYS && !*self->labels[index] && accept(self, ":")) {
        memcpy(self->labels[index], word, sizeof word);
        return;
    }
    if (strcmp(word, "ret") == 0) {
        it->opcode = RETURN;
    } else if (strcmp(word, "bra") == 0) {
        it->opcode = BRANCH;
        take(self, self->targets[index]);
    } else {
        parse_typed(self, it, word);
    }
    expect(self, ";");
    self->made->length++;
}

/* ---- The kernel ---- */

static void parse_head(parser *self)
{
    expect(self, ".version");
    advance(self);
    expect(self, ".target");
    advance(self);
    expect(self, ".address_size");
    expect(self, "64");
    expect(self, ".visible");
    expect(self, ".entry");
    take(self, self->made->name);
    expect(self, "(");
    do {
        expect(self, ".param");
        expect(self, ".u64");
        declare(self, 64);
        self->made->parameter_count++;
    } while (accept(self, ","));
    expect(self, ")");
}

static void parse_declaration(parser *self)
{
    int bits = type_named(self, self->token).bits;
    advance(self);
    do
        declare(self, bits);
    while (accept(self, ","));
    expect(self, ";");
}

void ptx_parse(const char *text, program *made)
{
    parser *self = allocate(sizeof *self);
    self->rest = text;
    self->made = made;
    add_register(self, "", 1, true);
    add_register(self, "%tid.x", 32, 0);
    add_register(self, "%ctaid.x", 32, 0);
    add_register(self, "%ntid.x", 32, 0);

    advance(self);
    parse_head(self);
    expect(self, "{");
    while (!accept(self, "}")) {
        if (accept(self, ".reg"))
            parse_declaration(self);
        else
            parse_statement(self);
    }
    expect(self, "");
    made->code[made->length++].opcode = RETURN;

    for (int i = 0; i < made->length; i++)
        if (made->code[i].opcode == BRANCH &&
            (made->code[i].offset = find(self->labels, made->length, self->targets[i])) < 0)
            refuse(self, "there is no label", self->targets[i]);
    free(self);
}
