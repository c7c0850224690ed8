/* Rearranges a factor into the bands of pass.h. */
#ifndef FM_CPU_SPARSE_FACTORS_BANDS_H
#define FM_CPU_SPARSE_FACTORS_BANDS_H

#include "backend/cpu/sparse_factors/pass.h"
#include "backend/sparse_factors.h"

/* The memory that the bands of the last factor need; 0 if they are not worth finding. */
int64_t fm_cpu_band_bytes(const fm_sparse_factors *all);
/* Points the last factor's pass to bands and values that it writes to that memory. */
void fm_cpu_find_bands(fm_cpu_factor_pass *pass, const fm_sparse_factors *all, void *memory);

#endif
