/* The ops that have no Python name, and so no NumPy function to be compared with. */
#include "check.h"

#include <math.h>

static fm_array *mapped(fm_op op, const fm_array *a, const fm_array *b)
{
    const fm_operand operands[] = {fm_array_operand(a), fm_array_operand(b),
                                   fm_scalar_operand(fm_int(0))};
    fm_array *result = NULL;
    OK(fm_map(&result, op, operands, FM_DTYPE_AUTO));
    return keep(result);
}

static double exact(fm_op op, double a, double b)
{
    switch (op) {
    case FM_OP_SATURATING_ADD:
        return a + b;
    case FM_OP_SATURATING_SUBTRACT:
        return a - b;
    case FM_OP_SATURATING_MULTIPLY:
        return a * b;
    case FM_OP_SATURATING_DIVIDE:
        return a == 0 ? 0 : round(a / b);
    default:
        return a == 0 && b < 0 ? 0 : trunc(pow(a, b));
    }
}

static void every_pair_of_bytes(fm_op op, fm_dtype dtype)
{
    static uint8_t results[256][256];
    const fm_array *bytes = counting(SHAPE(256), dtype);
    OK(fm_read(results, mapped(op, reshaped(bytes, SHAPE(256, 1)), bytes), FM_ROW_MAJOR));
    const int lowest = dtype == FM_INT8 ? INT8_MIN : 0;
    for (int a = lowest; a < lowest + 256; a++) {
        for (int b = lowest; b < lowest + 256; b++) {
            const int expected = (int)fmin(fmax(exact(op, a, b), lowest), lowest + 255);
            CHECK(results[(uint8_t)a][(uint8_t)b] == (uint8_t)expected);
        }
    }
}

static void saturation(void)
{
    for (fm_op op = FM_OP_SATURATING_ADD; op <= FM_OP_SATURATING_POW; op++) {
        every_pair_of_bytes(op, FM_INT8);
        every_pair_of_bytes(op, FM_UINT8);
    }
}

static void shifted_products(void)
{
    const fm_operand operands[] = {
        fm_array_operand(VECTOR(FM_INT64, -5, 0x1p62, 0x1p62, 0x1p62, -0x1p62, 7, 7)),
        fm_array_operand(VECTOR(FM_INT64, 1, 6, 2, 0x1p62, 0x1p62, 1, 1)),
        fm_array_operand(VECTOR(FM_INT64, 1, 64, 65, 125, 60, 128, -1)),
    };
    fm_array *products = NULL;
    OK(fm_map(&products, FM_OP_SATURATING_MULTIPLY, operands, FM_DTYPE_AUTO));
    HOLDS(keep(products), -3, 2, 0, 1, -0x1p63, 0, 0);
}

static void reals(void)
{
    const fm_array *x = VECTOR(FM_FLOAT64, -2.5, 0.3, nextafter(0.5, 0), 0x1p52 + 1);
    const fm_array *y = VECTOR(FM_FLOAT64, 2, 0.1, 1, -2);
    HOLDS(mapped(FM_OP_ROUND_AWAY, x, NULL), -3, 0, 0, 0x1p52 + 1);
    HOLDS(mapped(FM_OP_LOGB, x, NULL), 1, -2, -2, 52);
    HOLDS(mapped(FM_OP_LDEXP, x, y), -10, 0.3, nextafter(1, 0), 0x1p50 + 0.25);
    HOLDS(mapped(FM_OP_TOLERANT_REMAINDER, x, y), 1.5, 0, nextafter(0.5, 0), -1);
    HOLDS(mapped(FM_OP_TOLERANT_FMOD, x, y), -0.5, 0, nextafter(0.5, 0), 1);
}

static void inverse_error_functions(void)
{
    const fm_array *x = VECTOR(FM_FLOAT64, -1, -1e-200, 0.4, 0.6, 2.3, 2.4, 9, 26);
    const fm_array *from_area = mapped(FM_OP_ERFINV, mapped(FM_OP_ERF, x, NULL), NULL);
    const fm_array *from_tail = mapped(FM_OP_ERFCINV, mapped(FM_OP_ERFC, x, NULL), NULL);
    for (int i = 0; i < fm_array_size(x); i++)
        CHECK(fabs(element(i < 4 ? from_area : from_tail, i) / element(x, i) - 1) < 1e-14);
}

int main(void)
{
    RUN(saturation);
    RUN(shifted_products);
    RUN(reals);
    RUN(inverse_error_functions);
    return 0;
}
