#include "fusemat/indexing.h"
#include "fusemat/manipulation.h"
#include "indexing/indexing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* So few are quicker to download than a kernel is to launch. */
enum { MOST_DOWNLOADED_INDICES = 1024 };
/* So few are quicker to read than the interpreter is to say whether they are a range. */
enum { MOST_SPELT_OUT_INDICES = 2048 };
/* Every integer up to it is a double, and no memory holds so many elements. */
static const double GREATEST_INDEX = 0x1p53;

/* Where a subscript stands, for errors. */
typedef struct {
    const subscripts *among;
    int number;
} position;

static _Noreturn void refuse_index(position at, double index, const char *fault)
{
    char where[sizeof " in position -2147483648"] = "";
    if (at.among->count > 1)
        (void)snprintf(where, sizeof where, " in position %d", at.number + 1);
    char number[sizeof "-1.2345678901234567e+308"];
    if (isfinite(index))
        (void)snprintf(number, sizeof number, "%.16g", index);
    else
        (void)snprintf(number, sizeof number, isnan(index) ? "NaN" : index < 0 ? "-Inf" : "Inf");
    refuse("index", "index %s%s %s (the size is %s)", number, where, fault,
           shape_text(&at.among->whole));
}

static bool is_index(double index)
{
    return index >= 1 && index <= GREATEST_INDEX && index == (double)(int64_t)index;
}

static int64_t to_place(double index, position at)
{
    if (!is_index(index))
        refuse_index(at, index,
                     index > GREATEST_INDEX ? "is out of range" : "is not a positive integer");
    return (int64_t)index - 1;
}

subscript progression(int64_t first, int64_t step, int64_t count)
{
    const int64_t greatest = step > 0 ? first + step * (count - 1) : first;
    return (subscript){first, step, .count = count, .reach = count > 0 ? greatest + 1 : 0};
}

static subscript host_list(const int64_t *places, int64_t count)
{
    if (count < 2)
        return progression(count ? places[0] : 0, 1, count);
    const int64_t step = places[1] - places[0];
    int64_t greatest = places[0];
    bool is_even = step != 0;
    for (int64_t i = 1; i < count; i++) {
        greatest = places[i] > greatest ? places[i] : greatest;
        is_even &= places[i] - places[i - 1] == step;
    }
    if (is_even)
        return progression(places[0], step, count);
    return (subscript){
        .places = MAKE(fm_from_host, places, &(fm_shape){1, {count}}, FM_INT64, FM_ROW_MAJOR, NULL),
        .host_places = places,
        .count = count,
        .reach = greatest + 1,
    };
}

static double host_element(const void *data, fm_dtype dtype, int64_t i)
{
    switch (dtype) {
    case FM_INT8:
        return ((const int8_t *)data)[i];
    case FM_INT16:
        return ((const int16_t *)data)[i];
    case FM_INT32:
        return ((const int32_t *)data)[i];
    case FM_INT64:
        return (double)((const int64_t *)data)[i];
    case FM_UINT8:
        return ((const uint8_t *)data)[i];
    case FM_UINT16:
        return ((const uint16_t *)data)[i];
    case FM_UINT32:
        return ((const uint32_t *)data)[i];
    case FM_UINT64:
        return (double)((const uint64_t *)data)[i];
    case FM_FLOAT32:
        return ((const float *)data)[i];
    default:
        return ((const double *)data)[i];
    }
}

static subscript from_numbers(const void *data, fm_dtype dtype, int64_t count, position at)
{
    int64_t *places = scratch((size_t)count, sizeof *places);
    for (int64_t i = 0; i < count; i++)
        places[i] = to_place(host_element(data, dtype, i), at);
    return host_list(places, count);
}

static subscript from_host_mask(const mxLogical *marks, int64_t length)
{
    int64_t count = 0;
    for (int64_t i = 0; i < length; i++)
        count += marks[i] != 0;
    int64_t *places = scratch((size_t)count + 1, sizeof *places);
    for (int64_t i = 0, found = 0; i < length; i++) {
        places[found] = i;
        found += marks[i] != 0;
    }
    return host_list(places, count);
}

static subscript from_host(const value *v, position at)
{
    const int64_t count = element_count(&v->shape);
    if (v->dtype == FM_BOOL)
        return from_host_mask(mxGetLogicals(v->host), count);
    if (mxIsChar(v->host))
        return from_numbers(mxGetChars(v->host), sizeof(mxChar) == 1 ? FM_UINT8 : FM_UINT16, count,
                            at);
    if (count == 1)
        return progression(to_place(mxGetScalar(v->host), at), 1, 1);
    double first;
    double last;
    if (count > MOST_SPELT_OUT_INDICES && is_range(v->host, &first, &last) && is_index(first) &&
        is_index(last)) {
        const int64_t span = (int64_t)(last - first);
        if (span != 0 && span % (count - 1) == 0)
            return progression((int64_t)first - 1, span / (count - 1), count);
    }
    return from_numbers(mxGetData(v->host), v->dtype, count, at);
}

/* The greatest of the indices, or 0 if any is bad. */
static int64_t read_reach(const fm_array *indices)
{
    const fm_array *whole = indices;
    if (is_floating(fm_array_dtype(indices))) {
        const fm_array *is_whole =
            MAKE(fm_binary, FM_OP_EQUAL, indices, MAKE(fm_unary, FM_OP_FLOOR, indices));
        whole = MAKE(fm_binary, FM_OP_MULTIPLY, indices, is_whole);
    }
    const fm_array *extremes[] = {MAKE(fm_reduce, FM_REDUCE_MIN, whole, NULL, true, FM_FLOAT64),
                                  MAKE(fm_reduce, FM_REDUCE_MAX, whole, NULL, true, FM_FLOAT64)};
    double found[2];
    check(fm_read(found, MAKE(fm_concat, extremes, 2, 0, FM_FLOAT64), FM_ROW_MAJOR));
    return is_index(found[0]) && is_index(found[1]) ? (int64_t)found[1] : 0;
}

static subscript from_device(const value *v, position at)
{
    const int64_t count = element_count(&v->shape);
    if (count == 0)
        return progression(0, 1, 0);
    const fm_array *line = as_line(v->array);
    if (v->dtype == FM_BOOL)
        return (subscript){.mask = line, .count = count, .reach = count};
    const int64_t reach = count > MOST_DOWNLOADED_INDICES ? read_reach(line) : 0;
    if (reach == 0) { /* the host also finds which one is bad */
        void *data = scratch((size_t)count, fm_dtype_size(v->dtype));
        check(fm_read(data, line, FM_ROW_MAJOR));
        return from_numbers(data, v->dtype, count, at);
    }
    const fm_array *indices = MAKE(fm_copy, line, FM_INT64, FM_ROW_MAJOR);
    const fm_array *places = with_integer(FM_OP_SUBTRACT, indices, 1, FM_INT64);
    return (subscript){.places = places, .count = count, .reach = reach};
}

static subscript read_subscript(const mxArray *argument, int64_t length, position at)
{
    if (is_word(argument, ":")) {
        subscript all = progression(0, 1, length);
        all.is_colon = true;
        return all;
    }
    const value v = to_value(argument);
    if (is_complex(v.dtype))
        refuse("index", "subscripts must be real");
    if (v.sparse || (v.host && mxIsSparse(v.host)))
        refuse("sparse", "a subscript cannot be sparse; use full");
    subscript item = v.host ? from_host(&v, at) : from_device(&v, at);
    item.shape = v.shape;
    item.is_logical = v.dtype == FM_BOOL;
    return item;
}

void read_arguments(subscripts *s, const mxArray *const *arguments, int count,
                    const fm_shape *whole)
{
    s->count = count < FM_MAX_DIMS ? count : FM_MAX_DIMS;
    s->whole = *whole;
    s->seen = folded(whole, s->count);
    for (int i = 0; i < count; i++) {
        const subscript item = read_subscript(arguments[i], extent(&s->seen, i), (position){s, i});
        if (i < FM_MAX_DIMS)
            s->items[i] = item;
        else if (item.mask || item.count != 1 || item.reach != 1)
            refuse("index", "a gpuArray has at most %d dimensions, so subscript %d must be 1",
                   FM_MAX_DIMS, i + 1);
    }
}

void count_marks(subscripts *s)
{
    for (int i = 0; i < s->count; i++) {
        subscript *item = &s->items[i];
        if (!item->mask)
            continue;
        item->places = MAKE(fm_flatnonzero, item->mask);
        item->mask = NULL;
        item->count = fm_array_size(item->places);
        if (item->count == 0) {
            item->reach = 0;
        } else if (item->reach > s->seen.dims[i]) {
            const fm_array *last = part_along(item->places, 0, item->count - 1, 1, 1);
            check(fm_read(&item->reach, last, FM_ROW_MAJOR));
            item->reach++;
        }
    }
}

static int first_out_of_bounds(const subscripts *s)
{
    int i = 0;
    while (i < s->count && s->items[i].reach <= s->seen.dims[i])
        i++;
    return i;
}

bool is_in_bounds(const subscripts *s)
{
    return first_out_of_bounds(s) == s->count;
}

void check_bounds(const subscripts *s)
{
    const int i = first_out_of_bounds(s);
    if (i < s->count)
        refuse_index((position){s, i}, (double)s->items[i].reach, "is out of range");
}

fm_shape selected_shape(const subscripts *s)
{
    fm_shape shape = {.ndim = s->count};
    for (int i = 0; i < s->count; i++)
        shape.dims[i] = s->items[i].count;
    return shape;
}
