#include "backend/cpu/sparse_factors/bands.h"

#include <string.h>

/* From this stride on, one row has neighbours enough to fill vectors. */
enum { LONG_STRIDE_BYTES = 64 };
/* One thread finds the bands, in about the time that it would take over a few slabs. */
enum { LEAST_SLABS = 16, MOST_BYTES = 64 << 20 };

int64_t fm_cpu_band_bytes(const fm_sparse_factors *all)
{
    const fm_sparse_factor *last = &all->last;
    const int64_t stride_bytes = last->stride * fm_item_size(all->dtype);
    if (stride_bytes >= LONG_STRIDE_BYTES || all->size / last->stride / last->rows < LEAST_SLABS)
        return 0;
    const int64_t bytes = last->rows * (int64_t)sizeof(fm_cpu_band) + all->entries * stride_bytes;
    return bytes <= MOST_BYTES ? bytes : 0;
}

static bool continues_band(const fm_cpu_factor_pass *pass, int64_t row)
{
    const int64_t *starts = pass->starts + row;
    const int64_t count = starts[0] - starts[-1];
    if (starts[1] - starts[0] != count)
        return false;
    for (int64_t entry = starts[0]; entry < starts[1]; entry++) {
        if (pass->columns[entry] != pass->columns[entry - count] + 1)
            return false;
    }
    return true;
}

static void copy_diagonals(char *values, const fm_cpu_factor_pass *pass, fm_cpu_band band,
                           int64_t item_size)
{
    const int64_t first = pass->starts[band.first];
    const int64_t count = pass->starts[band.first + 1] - first;
    char *to = values + first * pass->stride * item_size;
    for (int64_t diagonal = 0; diagonal < count; diagonal++) {
        for (int64_t row = band.first; row < band.end; row++) {
            const char *from = pass->values;
            from += (pass->starts[row] + diagonal) * item_size;
            for (int64_t i = 0; i < pass->stride; i++, to += item_size)
                memcpy(to, from, (size_t)item_size);
        }
    }
}

void fm_cpu_find_bands(fm_cpu_factor_pass *pass, const fm_sparse_factors *all, void *memory)
{
    const int64_t rows = all->last.rows;
    fm_cpu_band *bands = memory;
    char *values = (char *)(bands + rows);
    for (fm_cpu_band band = {0, 0}; band.end < rows;) {
        band.first = band.end++;
        while (band.end < rows && continues_band(pass, band.end))
            band.end++;
        for (int64_t row = band.first; row < band.end; row++)
            bands[row] = band;
        copy_diagonals(values, pass, band, fm_item_size(all->dtype));
    }
    pass->bands = bands;
    pass->values = values;
}
