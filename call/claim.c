/* call/claim.c: a client's claims, and the part of a result that follows from them. */
#include "claim.h"

void dn_claims_write(dn_bytes *bytes, const dn_method *method, uint64_t serial, const dn_claim *claims)
{
    dn_bytes_add_number(bytes, serial);
    for (int i = 0; i < dn_parameter_count(method); i++) {
        if (!dn_parameter_at(method, i)->shape.is_array)
            continue;
        dn_bytes_add_number(bytes, claims[i].order);
        dn_bytes_add_number(bytes, claims[i].part != NULL);
        if (claims[i].part) {
            dn_part_write(bytes, claims[i].part);
            dn_bytes_add_number(bytes, claims[i].is_default);
        }
    }
}

static bool read_claim(dn_cursor *bytes, size_t element_size, dn_claim *claim)
{
    uint64_t order, has_part, is_default = false;
    if (!dn_take_number(bytes, DUNLIN_COLUMN_MAJOR, &order) || !dn_take_number(bytes, 1, &has_part))
        return false;
    if (has_part &&
        (!(claim->part = dn_part_read(bytes, element_size)) || !dn_take_number(bytes, 1, &is_default)))
        return false;
    claim->order = (dunlin_order)order;
    claim->is_default = is_default;
    return true;
}

bool dn_claims_read(dn_cursor bytes, const dn_method *method, dn_claim *claims)
{
    bool sound = dn_take_number(&bytes, INT64_MAX, &(uint64_t){0});
    for (int i = 0; i < dn_parameter_count(method) && sound; i++) {
        const dn_shape *shape = &dn_parameter_at(method, i)->shape;
        if (shape->is_array)
            sound = read_claim(&bytes, shape->element_size, &claims[i]) &&
                    (claims[i].part || i >= method->arguments.count);
    }
    return sound && bytes.size == 0;
}

void dn_claims_clear(dn_claim *claims, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        dunlin_part_free(claims[i].part);
        claims[i] = (dn_claim){0};
    }
}

int dn_claims_find(const dn_claim *claims, const dn_method *method, int parameter, const dunlin_part *sent)
{
    for (int i = 0; i < method->arguments.count && !claims[parameter].part; i++)
        if (claims[i].is_default && dn_parts_have_same_shape(claims[i].part, sent))
            return i;
    return parameter;
}

const dunlin_part *dn_claim_part(const dn_claim *claim, const dunlin_part *sent, int rank, int ranks)
{
    return claim->part ? dunlin_part_share(claim->part) : dn_part_even(sent, claim->order, rank, ranks);
}
