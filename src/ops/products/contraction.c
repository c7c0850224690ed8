/* Checks a contraction, and takes its operands two at a time in a greedy order. */
#include "ops/products/contraction.h"

#include "fusemat/products.h"

#include <inttypes.h>

fm_status fm_check_factors(const char *name, const fm_array *const *factors, int count)
{
    fm_call call;
    fm_array *unused;
    FM_TRY(fm_call_begin_new(&call, name, &unused));
    for (int i = 0; i < count; i++)
        FM_TRY(fm_call_accept(&call, factors[i]));
    return FM_OK;
}

static fm_status find_extents(fm_contraction *c, const fm_tensor *operands, int count)
{
    const fm_shape *source[FM_LABEL_COUNT] = {0};
    for (int label = 0; label < FM_LABEL_COUNT; label++)
        c->extents[label] = 1;
    for (int i = 0; i < count; i++) {
        const fm_shape *shape = &operands[i].array->view.shape;
        for (int axis = 0; axis < shape->ndim; axis++) {
            const int label = operands[i].labels.label[axis];
            const int64_t extent = shape->dims[axis];
            if (extent == 1 || extent == c->extents[label])
                continue;
            if (source[label])
                return fm_fail(FM_ERROR_SHAPE,
                               "%s: shapes %s and %s do not fit: lengths %" PRId64 " and %" PRId64
                               " cannot be broadcast together",
                               c->name, fm_shape_text(source[label]).text,
                               fm_shape_text(shape).text, c->extents[label], extent);
            source[label] = shape;
            c->extents[label] = extent;
        }
    }
    return FM_OK;
}

fm_status fm_contraction_begin(fm_contraction *c, const char *name, const fm_tensor *operands,
                               int count, fm_dtype compute)
{
    fm_call call;
    fm_array *unused;
    FM_TRY(fm_call_begin_new(&call, name, &unused));
    FM_TRY(fm_check_dtype(compute, call.name));
    for (int i = 0; i < count; i++)
        FM_TRY(fm_call_check_conversion(&call, operands[i].array->view.dtype, compute));
    c->name = name;
    c->dtype = compute;
    return find_extents(c, operands, count);
}

static double size_of(const fm_contraction *c, fm_label_set set)
{
    double size = 1;
    for (; set; set &= set - 1)
        size *= (double)c->extents[__builtin_ctzll(set)];
    return size;
}

typedef struct {
    int first, second;
    fm_label_set kept;
    bool is_outer; /* they share no label */
    double growth, work;
} pairing;

static bool is_better(const pairing *a, const pairing *b)
{
    if (a->is_outer != b->is_outer)
        return b->is_outer;
    return a->growth != b->growth ? a->growth < b->growth : a->work < b->work;
}

/* The pair whose result frees the most elements. False if each would have too many axes. */
static bool choose_pair(pairing *best, const fm_contraction *c, const fm_tensor *operands,
                        int count, fm_label_set result)
{
    fm_label_set sets[FM_MAX_EINSUM_OPERANDS];
    fm_label_set once = result, twice = 0, thrice = 0; /* labels that are used at least so often */
    for (int i = 0; i < count; i++) {
        sets[i] = fm_tensor_labels(&operands[i]);
        thrice |= twice & sets[i];
        twice |= once & sets[i];
        once |= sets[i];
    }
    bool found = false;
    for (int i = 0; i < count; i++) {
        for (int j = i + 1; j < count; j++) {
            const fm_label_set a = sets[i], b = sets[j];
            pairing p = {i, j, (a & b & thrice) | ((a ^ b) & twice), .is_outer = !(a & b)};
            p.growth = size_of(c, p.kept) - size_of(c, a) - size_of(c, b);
            p.work = size_of(c, a | b);
            if (__builtin_popcountll(p.kept) <= FM_MAX_DIMS && (!found || is_better(&p, best))) {
                *best = p;
                found = true;
            }
        }
    }
    return found;
}

/* `owned` has the handle of each operand that is a partial result, and NULL for the others. */
static fm_status contract_in_pairs(const fm_contraction *c, fm_array **out, fm_tensor *operands,
                                   fm_array **owned, int count, const fm_labels *result)
{
    while (count > 2) {
        pairing p = {0};
        if (!choose_pair(&p, c, operands, count, fm_label_set_of(result)))
            return fm_fail(FM_ERROR_SHAPE, "%s: a partial result needs more than %d dimensions",
                           c->name, FM_MAX_DIMS);
        fm_array *partial = NULL;
        fm_labels kept = {0};
        fm_add_labels(&kept, p.kept);
        FM_TRY(fm_contract_pair(c, &partial, &operands[p.first], &operands[p.second], &kept));
        fm_release(owned[p.first]);
        fm_release(owned[p.second]);
        operands[p.first] = (fm_tensor){partial, kept};
        owned[p.first] = partial;
        count--;
        operands[p.second] = operands[count];
        owned[p.second] = owned[count];
        owned[count] = NULL;
    }
    return fm_contract_pair(c, out, &operands[0], count == 2 ? &operands[1] : NULL, result);
}

fm_status fm_contract(const fm_contraction *c, fm_array **out, fm_tensor *operands, int count,
                      const fm_labels *result)
{
    fm_array *owned[FM_MAX_EINSUM_OPERANDS] = {0};
    for (int i = 0; i < count; i++) {
        if (operands[i].array->view.size == 0) /* then the others do not matter */
            return fm_contract_pair(c, out, &operands[i], NULL, result);
    }
    const fm_status status = contract_in_pairs(c, out, operands, owned, count, result);
    for (int i = 0; i < count; i++)
        fm_release(owned[i]);
    return status;
}
