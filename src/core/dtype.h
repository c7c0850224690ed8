/* Element types: their kinds, promotion, and single values of them. */
#ifndef FM_CORE_DTYPE_H
#define FM_CORE_DTYPE_H

#include "fusemat.h"

/* In rising order: a value of one kind can be written to any later kind. */
typedef enum {
    FM_KIND_BOOL,
    FM_KIND_INTEGER,
    FM_KIND_REAL,
    FM_KIND_COMPLEX,
    FM_KIND_COUNT
} fm_kind;

/* One element of a known dtype, in its first bytes; the others are zero. */
typedef union {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32[2]; /* real, imaginary */
    double f64[2];
} fm_value;

typedef struct {
    const char *name;
    size_t size;
    fm_kind kind;
    bool is_signed;
} fm_dtype_traits;

extern const fm_dtype_traits fm_dtypes[FM_DTYPE_COUNT];

static inline bool fm_is_dtype(fm_dtype dtype)
{
    return dtype >= 0 && dtype < FM_DTYPE_COUNT;
}

fm_status fm_check_dtype(fm_dtype dtype, const char *op_name);

static inline fm_kind fm_kind_of(fm_dtype dtype)
{
    return fm_dtypes[dtype].kind;
}

static inline int64_t fm_item_size(fm_dtype dtype)
{
    return (int64_t)fm_dtypes[dtype].size;
}

/* NumPy 2's promotion of two arrays, and of an array with a Python number. */
fm_dtype fm_promote(fm_dtype a, fm_dtype b);
fm_dtype fm_promote_with_scalar(fm_dtype dtype, fm_scalar scalar);
/* The dtype of a complex dtype's parts; any other dtype itself. */
fm_dtype fm_part_dtype(fm_dtype dtype);

static inline bool fm_is_scalar(fm_scalar scalar)
{
    return (unsigned)scalar.kind <= FM_SCALAR_COMPLEX;
}

/* Whether an integer dtype holds the scalar, once truncated. True for every other dtype. */
bool fm_scalar_fits(fm_scalar scalar, fm_dtype dtype);
/* Refuses a scalar that does not fit, or that would lose its imaginary part. */
fm_status fm_scalar_value(fm_value *value, fm_scalar scalar, fm_dtype dtype, const char *op_name);
/* The parts of a real or complex value, and back. */
void fm_value_parts(double parts[2], fm_value value, fm_dtype dtype);
fm_value fm_parts_value(const double parts[2], fm_dtype dtype);

#endif
