/* The forms that a back end keeps of unchanged factors, on a CPU that pretends to make them. Its
 * form of a matrix is a copy of the first element, and its products do nothing. */
#include "altered_cpu.h"

#include "fusemat/exchange.h"

enum { SIDE = 64, MATRIX_BYTES = SIDE * SIDE * 4, FORM_BYTES = 1 << 20, USES_TO_SETTLE = 8 };
enum { SETTLED_MATRICES = 2, SETTLED_SHARE = 16 };

static fm_device *device;
static int made, reused, forms_allocated;
static bool refuses_forms;

static bool fuses_product(const void *context, fm_product_sizes sizes)
{
    (void)context;
    (void)sizes;
    return true;
}

static int64_t memory_bytes(const void *context)
{
    (void)context;
    return (int64_t)SETTLED_SHARE * SETTLED_MATRICES * MATRIX_BYTES;
}

static fm_status prepare(void *context, fm_step *steps, int count)
{
    for (fm_step *step = steps; step < steps + count; step++) {
        if (step->kind != FM_STEP_FUSED_PRODUCT)
            FM_TRY(fm_cpu_backend.prepare(context, step, 1));
        for (int i = 0; i < step->operand_count; i++) {
            if (step->operands[i].is_settled && !step->is_frugal)
                step->operands[i].form_bytes = FORM_BYTES;
        }
    }
    return FM_OK;
}

static void use_form(void *const *form, const float *factor)
{
    if (form[FM_FORM_TO_FILL])
        *(float *)form[FM_FORM_TO_FILL] = *factor;
    *(form[FM_FORM_TO_FILL] ? &made : &reused) += 1;
    CHECK(*(const float *)form[FM_FORM_TO_READ] == *factor);
}

static fm_status run(void *context, const fm_step *steps, int count, const fm_bindings *bindings)
{
    for (const fm_step *step = steps; step < steps + count; step++) {
        if (step->kind != FM_STEP_FUSED_PRODUCT)
            FM_TRY(fm_cpu_backend.run(context, step, 1, bindings));
        for (int i = 0; i < step->operand_count; i++) {
            if (step->operands[i].form_bytes)
                use_form(&bindings->addresses[step->operands[i].form_address],
                         bindings->addresses[step->first_address + i]);
        }
    }
    return FM_OK;
}

static void *allocate(void *context, size_t bytes)
{
    if (bytes == FORM_BYTES && refuses_forms)
        return NULL;
    forms_allocated += bytes == FORM_BYTES;
    return fm_cpu_backend.allocate(context, bytes);
}

static void release(void *context, void *memory, size_t bytes)
{
    forms_allocated -= bytes == FORM_BYTES;
    fm_cpu_backend.release(context, memory, bytes);
}

static fm_array *matrix(int64_t rows)
{
    fm_array *x = NULL;
    OK(fm_full(&x, SHAPE(rows, SIDE), fm_real(1), FM_FLOAT32, FM_ROW_MAJOR, NULL));
    OK(fm_flush());
    return keep(x);
}

/* So many batches, each of so many products. */
static void multiply(const fm_array *weights, int batches, int products)
{
    made = reused = 0;
    for (int i = 0; i < batches; i++) {
        const fm_array *input = matrix(3);
        for (int j = 0; j < products; j++) {
            fm_array *x = NULL;
            OK(fm_matmul(&x, input, weights));
            keep(x);
        }
        OK(fm_flush());
    }
}

static fm_array *settled_matrix(void)
{
    fm_array *weights = matrix(SIDE);
    multiply(weights, USES_TO_SETTLE + 3, 1);
    CHECK(made == 1 && reused == 2);
    return weights;
}

static void check_that_it_settles_anew(const fm_array *weights)
{
    multiply(weights, USES_TO_SETTLE + 2, 1);
    CHECK(made == 1 && reused == 1);
}

static void an_op_voids_a_form(void)
{
    fm_array *weights = settled_matrix();
    OK(map_scalar(&weights, FM_OP_ADD, weights, 1)); /* it is in no batch with a product */
    check_that_it_settles_anew(weights);

    fm_array *products[2] = {0};
    const fm_array *input = matrix(3);
    made = reused = 0;
    OK(fm_matmul(&products[0], input, weights));
    OK(map_scalar(&weights, FM_OP_ADD, weights, 1));
    OK(fm_matmul(&products[1], input, weights));
    OK(fm_flush());
    keep(products[0]);
    keep(products[1]);
    CHECK(made == 0 && reused == 0);
    check_that_it_settles_anew(weights);
}

static void an_upload_voids_it(void)
{
    static const float zeros[SIDE * SIDE];
    fm_array *weights = settled_matrix();
    OK(fm_write(weights, zeros, FM_ROW_MAJOR));
    check_that_it_settles_anew(weights);
}

static void shared_memory_has_none(void)
{
    fm_array *weights = settled_matrix();
    fm_export *exported;
    fm_memory memory;
    OK(fm_export_begin(&exported, &memory, weights, FM_STREAM_HOST));
    multiply(weights, 2 * USES_TO_SETTLE, 1);
    CHECK(made == 0 && reused == 0);
    *(float *)memory.data = 5;
    fm_export_end(exported);
    check_that_it_settles_anew(weights);
}

static void a_slice_has_none(void)
{
    fm_array *part = NULL;
    OK(fm_slice(&part, matrix(SIDE + 1),
                &(fm_index){.kind = FM_INDEX_RANGE, .stop = SIDE, .step = 1}, 1));
    multiply(keep(part), 2 * USES_TO_SETTLE, 1);
    CHECK(made == 0 && reused == 0);
}

static void each_orientation_has_its_own(void)
{
    fm_array *turned = NULL;
    OK(fm_transpose(&turned, settled_matrix(), NULL));
    multiply(keep(turned), 2, 2);
    CHECK(made == 1 && reused == 3);
}

static void they_give_way_when_memory_is_short(void)
{
    const fm_array *weights = settled_matrix();
    OK(fm_free_cached_memory());
    CHECK(forms_allocated == 0);
    refuses_forms = true;
    multiply(weights, 2, 1);
    CHECK(made == 0 && reused == 0);
    refuses_forms = false;
    multiply(weights, 2, 1);
    CHECK(made == 1 && reused == 1);
}

static void only_so_much_is_settled(void)
{
    for (int i = 0; i < SETTLED_MATRICES; i++)
        settled_matrix();
    multiply(matrix(SIDE), 2 * USES_TO_SETTLE, 1);
    CHECK(made == 0);
    release_all();
    CHECK(device->pool.settled_bytes == 0 && LIST_EMPTY(&device->pool.keepsakes));
}

int main(void)
{
    find_libraries();
    fm_backend *backend = alter_cpu();
    backend->fuses_product = fuses_product;
    backend->memory_bytes = memory_bytes;
    backend->prepare = prepare;
    backend->run = run;
    OK(fm_default_device(&device));
    device->pool.allocate = allocate;
    device->pool.release = release;
    RUN(an_op_voids_a_form);
    RUN(an_upload_voids_it);
    RUN(shared_memory_has_none);
    RUN(a_slice_has_none);
    RUN(each_orientation_has_its_own);
    RUN(they_give_way_when_memory_is_short);
    RUN(only_so_much_is_settled);
    return 0;
}
