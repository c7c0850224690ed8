/* The moves of tracks.c between a tile of T and an array of STORED: into the tile if it `gathers`,
 * and else out of it. This file undefines those two and NAME. */

/* Lanes that are side by side in the array. */
INLINE void NAME(move_rows)(T *restrict tile, int64_t lanes, STORED *restrict array, int64_t stride,
                            int width, int64_t count, bool gathers)
{
    enum { ROWS_AHEAD = 16 };
    for (int64_t row = 0; row < count; row++, tile += lanes) {
        STORED *stored = array + row * stride;
        if (stride > width && width >= LEAST_ADJACENT)
            fm_cpu_prefetch_run(stored, ROWS_AHEAD * stride * (int64_t)sizeof *array,
                                width * (int64_t)sizeof *array);
        for (int i = 0; i < width; i++) {
            if (gathers)
                tile[i] = stored[i];
            else
                stored[i] = (STORED)tile[i];
        }
    }
}

/* Four rows of four lanes at a time, which compilers turn into shuffles if the stride is 1. */
INLINE void NAME(move_quad)(T *restrict tile, int64_t lanes, STORED *const *lines, int64_t stride,
                            int64_t count, bool gathers)
{
    int64_t row = 0;
    for (; stride == 1 && row + QUAD <= count; row += QUAD) {
        T square[QUAD][QUAD];
        UNROLLED for (int i = 0; i < QUAD; i++)
        {
            UNROLLED for (int j = 0; j < QUAD; j++) square[j][i] =
                gathers ? lines[i][row + j] : tile[(row + i) * lanes + j];
        }
        UNROLLED for (int i = 0; i < QUAD; i++)
        {
            if (gathers)
                memcpy(tile + (row + i) * lanes, square[i], sizeof square[i]);
            else
                memcpy(lines[i] + row, square[i], sizeof square[i]);
        }
    }
    for (; row < count; row++) {
        UNROLLED for (int i = 0; i < QUAD; i++)
        {
            if (gathers)
                tile[row * lanes + i] = lines[i][row * stride];
            else
                lines[i][row * stride] = (STORED)tile[row * lanes + i];
        }
    }
}

INLINE void NAME(move)(T *tile, const fm_cpu_placement *p, int64_t first, int64_t count,
                       bool gathers)
{
    STORED *base = (STORED *)p->base;
    const int64_t lanes = p->bundle->lanes;
    for (int lane = 0, width; lane < p->bundle->count; lane += width) {
        width = p->adjacent[lane];
        if (width < LEAST_ADJACENT && is_whole_quad(p, lane, first, count)) {
            STORED *lines[QUAD];
            for (width = 0; width < QUAD; width++) {
                lines[width] = base + offset_of(p, lane + width, first);
                prefetch_next(p, lines[width], count, sizeof *base);
            }
            NAME(move_quad)(tile + lane, lanes, lines, p->stride, count, gathers);
            continue;
        }
        const fm_cpu_range rows = fm_cpu_rows_inside(p, lane, first, count);
        if (rows.first == rows.end)
            continue;
        T *part = tile + rows.first * lanes + lane;
        STORED *start = base + offset_of(p, lane, first + rows.first);
        if (width == 1)
            NAME(move_rows)(part, lanes, start, p->stride, 1, rows.end - rows.first, gathers);
        else
            NAME(move_rows)(part, lanes, start, p->stride, width, rows.end - rows.first, gathers);
    }
}

#undef T
#undef STORED
#undef NAME
