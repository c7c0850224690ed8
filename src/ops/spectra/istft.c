/* The inverse of fm_stft. The result is cut into blocks of one hop, and each block gathers from the
 * segments that cover it, so the overlaps are added in a fixed order. */
#include "core/integers.h"
#include "fusemat/fft.h"
#include "ops/spectra/segments.h"

/* Where the squared windows sum to less, a sample is left undivided, as in SciPy. */
static const double LEAST_COVER = 1e-10;

/* So few are added as separate operands. Unlike a reduction, that can transpose by tiles,
 * which on an H100 saves up to a third where times are neighbours in memory. */
enum { MOST_LAYERS_APART = 4 };

typedef struct {
    fm_analysis analysis;
    int64_t count, layers; /* the segments, and how many cover a block */
    int64_t blocks;
} synthesis;

/* A GPU's FFT must write in the order that it reads. The CPU's has each line to itself. */
static fm_status make_room(fm_array **made, const fm_array *x, const fm_shape *shape)
{
    fm_device *device = fm_array_device(x);
    return device->backend == &fm_cpu_backend
               ? fm_empty_deferred(made, shape, x->view.dtype, FM_ROW_MAJOR, device)
               : fm_empty_in_order(made, x, shape, x->view.dtype);
}

/* x with zeros around its last two axes: so many rows on each side, and columns up to `width`. */
static fm_operand surround(synthesis *s, fm_operand x, int64_t rows, int64_t width)
{
    fm_recipe *r = &s->analysis.recipe;
    if (!x.array)
        return x;
    const int last = x.array->view.shape.ndim - 1;
    fm_shape shape = x.array->view.shape;
    const int64_t height = shape.dims[last - 1];
    const int64_t used = shape.dims[last];
    shape.dims[last - 1] += 2 * rows;
    shape.dims[last] = width;
    const fm_operand whole = FM_MAKE(r, make_room, x.array, &shape);
    const fm_operand middle = FM_MAKE(r, fm_part, whole.array, last - 1, rows, height);
    fm_recipe_place(r, middle, last, 0, used, x);
    fm_recipe_place(r, middle, last, used, width - used, fm_whole(0));
    fm_recipe_place(r, whole, last - 1, 0, rows, fm_whole(0));
    fm_recipe_place(r, whole, last - 1, rows + height, rows, fm_whole(0));
    return whole;
}

/* Of rows that `surround` has padded: element (block, layer, place) is that of the segment which
 * started `layer` blocks earlier. A single row, or a single column, stands for all. */
static fm_status view_layers(fm_array **made, const fm_array *rows, const synthesis *s)
{
    const int ndim = rows->view.shape.ndim;
    const int64_t row = fm_broadcast_stride(&rows->view, ndim, ndim - 2);
    const int64_t column = fm_broadcast_stride(&rows->view, ndim, ndim - 1);
    const int64_t hop = s->analysis.hop;
    fm_view view = {.dtype = rows->view.dtype, .offset = rows->view.offset};
    for (int i = 0; i < ndim - 2; i++)
        fm_view_append(&view, rows->view.shape.dims[i], rows->view.strides[i]);
    view.offset += (s->layers - 1) * row;
    fm_view_append(&view, s->blocks, row);
    fm_view_append(&view, s->layers, hop * column - row);
    fm_view_append(&view, hop, column);
    FM_TRY(fm_check_shape(&view.shape, s->analysis.recipe.scope.name));
    return fm_alias(made, rows, &view);
}

static fm_operand layers_of(synthesis *s, fm_operand x, int64_t rows, int64_t width)
{
    const fm_operand padded = surround(s, x, rows, width);
    return padded.array ? FM_MAKE(&s->analysis.recipe, view_layers, padded.array, s) : padded;
}

static fm_operand layer_at(fm_recipe *r, fm_operand layers, int64_t number)
{
    const fm_index items[] = {{.kind = FM_INDEX_ELLIPSIS},
                              {.kind = FM_INDEX_AT, .start = number},
                              {FM_INDEX_RANGE, 0, INT64_MAX, 1}};
    return FM_MAKE(r, fm_slice, layers.array, items, 3);
}

static fm_operand add_layers(synthesis *s, fm_operand layers)
{
    fm_recipe *r = &s->analysis.recipe;
    if (s->layers > MOST_LAYERS_APART)
        return fm_recipe_reduce(r, FM_REDUCE_SUM, layers, &(fm_axes){1, {-2}}, false,
                                FM_DTYPE_AUTO);
    const int mark = r->scope.count;
    fm_operand sum = layer_at(r, layers, 0);
    for (int64_t i = 1; i < s->layers; i++)
        sum = fm_recipe_keep_last(r, mark, FM_MAP(r, ADD, sum, layer_at(r, layers, i)));
    return sum;
}

/* The windowed segments, with their samples last, from spectra with their frequencies last. */
static fm_operand invert(synthesis *s, fm_operand spectra, fm_operand window)
{
    fm_analysis *a = &s->analysis;
    fm_recipe *r = &a->recipe;
    const int mark = r->scope.count;
    const fm_operand gain = FM_MAP_IN(r, FM_FLOAT64, MULTIPLY, window, fm_analysis_divisor(a));
    const fm_operand weights =
        fm_recipe_convert(r, FM_MAP(r, DIVIDE, gain, fm_number((double)a->given.points)), a->real);
    const fm_operand whole =
        FM_MAKE(r, fm_fft, a->given.is_two_sided ? FM_IFFT : FM_IRFFT, spectra.array,
                &(fm_axes){1, {-1}}, &a->given.points, FM_FFT_FORWARD);
    const int last = whole.array ? whole.array->view.shape.ndim - 1 : 0;
    const fm_operand segments = FM_MAKE(r, fm_part, whole.array, last, 0, a->length);
    return fm_recipe_keep_last(r, mark, FM_MAP(r, MULTIPLY, segments, weights));
}

static fm_operand overlap_and_add(synthesis *s, fm_operand spectra)
{
    fm_analysis *a = &s->analysis;
    fm_recipe *r = &a->recipe;
    const int64_t width = s->layers * a->hop;
    const fm_operand window = fm_array_operand(a->given.window);
    const int mark = r->scope.count;
    const fm_operand segments = fm_recipe_keep_last(
        r, mark, layers_of(s, invert(s, spectra, window), s->layers - 1, width));

    const fm_operand squares = FM_MAP_IN(r, a->real, SQUARE, window);
    const fm_operand row = fm_recipe_reshape(r, squares, &(fm_shape){2, {1, a->length}});
    const fm_operand ones = FM_MAKE(r, fm_full, &(fm_shape){2, {s->count, 1}}, fm_int(1), a->real,
                                    FM_ROW_MAJOR, a->device);
    const fm_operand is_there = layers_of(s, ones, s->layers - 1, 1);
    const fm_operand cover =
        add_layers(s, FM_MAP(r, MULTIPLY, layers_of(s, row, 0, width), is_there));
    const fm_operand divisor =
        FM_MAP(r, WHERE, FM_MAP(r, GREATER, cover, fm_number(LEAST_COVER)), cover, fm_number(1));
    return fm_recipe_keep_last(r, mark, FM_MAP(r, DIVIDE, add_layers(s, segments), divisor));
}

fm_status fm_istft(fm_array **out, const fm_array *spectra, const fm_segmenting *segments,
                   int time_axis, bool was_extended)
{
    synthesis s;
    fm_analysis *a = &s.analysis;
    fm_recipe *r = &a->recipe;
    if (!spectra)
        return fm_fail(FM_ERROR_ARGUMENT, "istft: the array is NULL");
    fm_view model = spectra->view;
    model.dtype = fm_part_dtype(model.dtype) == FM_FLOAT32 ? FM_FLOAT32 : FM_FLOAT64;
    FM_TRY(fm_analysis_begin(a, "istft", out, spectra, segments, &model));
    const int frequency_axis = a->given.axis;
    FM_TRY(fm_recipe_axis(r, &(unsigned){1U << frequency_axis}, &time_axis, &model.shape));
    s.count = model.shape.dims[time_axis];
    if (s.count == 0)
        return fm_fail(FM_ERROR_SHAPE, "istft: there are no segments along axis %d of shape %s",
                       time_axis, fm_shape_text(&model.shape).text);
    s.layers = fm_divide_up(a->length, a->hop);
    s.blocks = s.count + s.layers - 1;
    FM_TRY(fm_check_shape(&(fm_shape){2, {s.blocks, a->hop}}, "istft"));

    const int last = model.shape.ndim - 1;
    const int sample_axis = time_axis - (frequency_axis < time_axis);
    fm_operand x = fm_recipe_move_axis(r, fm_array_operand(spectra), frequency_axis, last);
    x = overlap_and_add(&s, fm_recipe_move_axis(r, x, sample_axis, last - 1));

    fm_shape joined = {0};
    for (int i = 0; i <= last; i++) {
        if (i != frequency_axis && i != time_axis)
            joined.dims[joined.ndim++] = model.shape.dims[i];
    }
    joined.dims[joined.ndim++] = s.blocks * a->hop;
    x = fm_recipe_reshape(r, x, &joined);
    const int64_t margin = was_extended ? a->length / 2 : 0;
    x = FM_MAKE(r, fm_part, x.array, last - 1, margin,
                (s.count - 1) * a->hop + a->length - 2 * margin);
    return fm_recipe_end(r, out, fm_recipe_move_axis(r, x, last - 1, sample_axis));
}
