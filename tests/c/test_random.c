/* fusemat/random.h: ranges, samples and refusals. */
#include "check.h"

#include <fusemat/random.h>

enum { COUNT = 40 };

static fm_operand whole(int64_t value)
{
    return fm_scalar_operand(fm_int(value));
}

static void check_range(const fm_array *x, double least, double most)
{
    for (int i = 0; i < fm_array_size(x); i++)
        CHECK(least <= element(x, i) && element(x, i) <= most);
}

static void check_distinct(const fm_array *x)
{
    double values[COUNT];
    for (int i = 0; i < fm_array_size(x); i++) {
        values[i] = element(x, i);
        for (int j = 0; j < i; j++)
            CHECK(values[i] != values[j]);
    }
}

static void test_draws(void)
{
    fm_random_stream stream = {1, 0};
    fm_array *x = counting(SHAPE(COUNT), FM_FLOAT32);
    OK(fm_draw_normal(x, &stream, fm_array_operand(x), whole(0)));
    CHECK(element(x, 7) == 7);
    OK(fm_draw_uniform(x, &stream, whole(-3), fm_array_operand(VECTOR(FM_INT8, -2))));
    check_range(x, -3, -2);
    fm_array *n = counting(SHAPE(COUNT), FM_INT64);
    OK(fm_draw_integers(n, &stream, whole(-2), whole(1), false));
    check_range(n, -2, 0);
    OK(fm_draw_integers(n, &stream, fm_array_operand(n), whole(INT64_MAX), true));
    check_distinct(n);
    OK(fm_draw_integers(n, &stream, whole(INT64_MIN), whole(INT64_MAX), true));
    check_distinct(n);
}

static void test_samples(void)
{
    fm_random_stream stream = {2, 0};
    fm_array *x = counting(SHAPE(COUNT), FM_INT8);
    OK(fm_draw_elements(&x, &stream, x, -1, COUNT, NULL, false));
    check_distinct(x);
    fm_array *made;
    OK(fm_draw_indices(&made, &stream, INT64_MAX, COUNT, NULL, false, NULL));
    check_distinct(keep(made));
    for (int replace = 0; replace < 2; replace++) {
        OK(fm_draw_indices(&made, &stream, 3, 1, VECTOR(FM_FLOAT32, 0, 1, 0), replace, NULL));
        HOLDS(keep(made), 1);
    }
}

static void test_refusals(void)
{
    fm_random_stream stream = {3, 0};
    fm_array *x = VECTOR(FM_FLOAT32, 1, 2);
    fm_array *n = VECTOR(FM_UINT8, 1, 2);
    fm_array *made = NULL;
    const fm_operand absent = fm_array_operand(NULL);
    REFUSED(fm_draw_uniform(NULL, &stream, whole(0), whole(1)), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_draw_uniform(x, &stream, absent, whole(1)), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_draw_normal(x, NULL, whole(0), whole(1)), FM_ERROR_ARGUMENT, "stream is NULL");
    REFUSED(fm_draw_integers(x, &stream, whole(0), whole(1), true), FM_ERROR_DTYPE, "float32");
    REFUSED(fm_draw_integers(n, &stream, whole(0), whole(256), true), FM_ERROR_ARGUMENT, "high");
    REFUSED(fm_draw_indices(NULL, &stream, 2, 1, NULL, true, NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_draw_indices(&made, NULL, 2, 1, NULL, true, NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_draw_indices(&made, &stream, -1, 0, NULL, true, NULL), FM_ERROR_ARGUMENT, "-1");
    REFUSED(fm_draw_indices(&made, &stream, 2, -1, NULL, true, NULL), FM_ERROR_SHAPE, "negative");
    REFUSED(fm_draw_indices(&made, &stream, 2, 1, x, true, NULL), FM_ERROR_ARGUMENT, "up to 3");
    REFUSED(fm_draw_elements(&made, &stream, NULL, 0, 1, NULL, true), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_draw_elements(&n, &stream, x, 0, 2, NULL, true), FM_ERROR_DTYPE, "target");
    CHECK(!made && stream.position == 0);
    HOLDS(n, 1, 2);
}

int main(void)
{
    RUN(test_draws);
    RUN(test_samples);
    RUN(test_refusals);
    return 0;
}
