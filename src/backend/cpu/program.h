/* One stage of a fused step as a list of instructions, each of which handles a whole tile.
 *
 * compile.c makes a program once, and interpret.c runs it. All that changes while it runs is in a
 * frame, which lies in the scratch memory of one task. */
#ifndef FM_CPU_PROGRAM_H
#define FM_CPU_PROGRAM_H

#include "backend/cpu/tiling.h"

/* A step's operand, on the axes of the tiling. */
typedef struct {
    int64_t strides[FM_MAX_RANK];
    int64_t item_size;
    uint32_t varying_axes;
} fm_cpu_operand;

/* A program runs its instructions phase by phase, and within a phase in the order of the nodes. */
typedef enum {
    FM_CPU_SCALARS, /* only when the tile's shape changes */
    FM_CPU_INPUTS,  /* loads, indices and spreads */
    FM_CPU_COMPUTE, /* ops, casts and gathers, a slice of the tile at a time */
    FM_CPU_STORES,
    FM_CPU_PHASE_COUNT
} fm_cpu_phase;

typedef struct {
    fm_node_kind kind; /* never a reduction */
    fm_dtype dtype;
    int node;
    int args[FM_MAX_ARITY]; /* nodes; the first is repeated where there are fewer */
    /* The scalar or the operand. An op or a cast writes straight to it where it can, unless -1. */
    int source;
    int64_t register_offset; /* in the frame */
    fm_cpu_map_loop *loop;
    unsigned varying_args; /* a bit for each that is not uniform */
    /* From one chunk to the next, of its values and of its args'. 0 for what is uniform. */
    int64_t chunk_bytes, arg_chunk_bytes[FM_MAX_ARITY];

    bool is_uniform;      /* equal throughout a tile, so that one chunk is kept */
    bool repeats;         /* a load that may have the same address for the next tile */
    bool must_copy;       /* a load whose operand is overwritten while the value is needed */
    bool needs_padding;   /* a map loop reads it, in whole chunks */
    bool has_row_indices; /* a gather whose index is the same along the last axis */
} fm_cpu_instruction;

typedef struct {
    const fm_cpu_tiling *tiling;
    fm_cpu_operand *operands;
    /* Phase p runs from phases[p] to phases[p + 1]. The first owns the memory. */
    fm_cpu_instruction *phases[FM_CPU_PHASE_COUNT + 1];
    int64_t slice_chunks;         /* a whole tile if there is a gather */
    uint32_t prefetched_operands; /* a bit for each whose next tile is fetched, slice by slice */
    int64_t frame_bytes;
    int64_t gather_offset; /* of a spare int64 register, if there is a gather */
    double nanoseconds;    /* a rough cost for each position */
} fm_cpu_program;

/* The tiling must outlast the program. Free the program whether or not this succeeds. */
fm_status fm_cpu_compile(fm_cpu_program *program, const fm_step *step, const fm_cpu_tiling *tiling,
                         fm_stage stage);
void fm_cpu_free_program(fm_cpu_program *program);

typedef struct {
    /* The caller reads the arguments of reductions here, and supplies their results, padded to
     * whole chunks. */
    char *values;
    const void *loaded_from; /* for a load that repeats */
} fm_cpu_slot;

typedef struct {
    const fm_cpu_program *program;
    const fm_step *step;
    void *const *addresses;
    const fm_value *scalars;
    const int64_t
        *origins; /* the offset of position 0 in each operand: 0, unless the caller moves it */

    /* These describe the last tile. */
    fm_cpu_box box;
    int64_t count, chunks;
    int64_t register_strides[FM_MAX_RANK];
    int64_t offsets[FM_MAX_STEP_OPERANDS]; /* of its first element in each operand */
    uint32_t dense_operands; /* a bit for each that lies in memory as it would in a register */
    fm_cpu_slot *slots;      /* for each node; the stages of a step share those of the first */
    fm_cpu_slot own_slots[];
} fm_cpu_frame;

/* `memory` has the program's frame_bytes, and is aligned to a cache line. */
fm_cpu_frame *fm_cpu_open_frame(void *memory, const fm_cpu_program *program, const fm_step *step,
                                const fm_bindings *bindings);
/* Opens a frame for each stage, one after the other, and returns the memory that follows them. */
char *fm_cpu_open_stages(fm_cpu_frame **frames, char *memory, const fm_cpu_program *programs,
                         const fm_step *step, const fm_bindings *bindings);
/* For a result stage, the tile has a start of 0 and an extent of 1 on the reduced axes. */
void fm_cpu_run_tile(fm_cpu_frame *frame, const fm_cpu_tile *tile);

/* The gather instruction, from the operand's element at the tile's start. */
void fm_cpu_gather(void *out, fm_cpu_frame *frame, const fm_cpu_instruction *instruction,
                   const char *origin);

/* Applies the rule of fm_step_operand to an index; false if it is out of range. */
static inline bool fm_cpu_resolve_index(int64_t *index, int64_t extent)
{
    *index += *index < 0 ? extent : 0;
    return *index >= 0 && *index < extent;
}

#endif
