/* A public call in progress. It gathers instructions and temporaries, and queues them all at its
 * end or none, so that a refused call changes nothing. The call owns the arrays that it makes.
 * Nothing counts them before its end, so another call must not be given one: it would free it. */
#ifndef FM_OPS_CALL_H
#define FM_OPS_CALL_H

#include "schedule/device.h"

enum { FM_MAX_CALL_ARRAYS = 2 * FM_MAX_CALL_INSTRUCTIONS };

typedef struct {
    const char *name;
    fm_device *device;
    fm_array **out;   /* NULL if the caller gave a target, whose handle threads may share */
    fm_array *result; /* the caller's target, or NULL until the call has made one */
    int instruction_count, array_count;
    fm_instruction instructions[FM_MAX_CALL_INSTRUCTIONS];
    fm_array *arrays[FM_MAX_CALL_ARRAYS];
} fm_call;

/* Begin a call that takes `out`, `made` or `target` as fusemat.h defines them. If they fail there
 * is nothing to finish. */
fm_status fm_call_begin(fm_call *call, const char *name, fm_array **out);
fm_status fm_call_begin_new(fm_call *call, const char *name, fm_array **made);
fm_status fm_call_begin_write(fm_call *call, const char *name, fm_array **target);
/* Queues the work if `status` is FM_OK, or runs it if it uses memory that another library can see.
 * It releases the temporaries in any case. */
fm_status fm_call_finish(fm_call *call, fm_status status);

/* Checks that an operand is there, and on the call's device. */
fm_status fm_call_accept(fm_call *call, const fm_array *x);
fm_status fm_call_check_conversion(const fm_call *call, fm_dtype from, fm_dtype to);
fm_status fm_call_check_order(const fm_call *call, fm_order order);
/* Turns an axis that may count from the end into one that does not, and adds it to a bit set that
 * must not have it yet. */
fm_status fm_call_axis(const fm_call *call, unsigned *seen, int *axis, const fm_shape *shape);
/* The bit set of these axes, or of all if that is NULL. */
fm_status fm_call_axes(const fm_call *call, unsigned *set, const fm_axes *axes,
                       const fm_shape *shape);
/* Waits to see whether a comparison holds for any element. One operand is an array at least. */
fm_status fm_holds_anywhere(bool *holds, fm_op comparison, fm_operand a, fm_operand b);

/* The promotion of these arrays' dtypes and one more, which may be FM_BOOL for none. */
fm_dtype fm_common_dtype(const fm_array *const *arrays, int64_t count, fm_dtype also);

/* Temporaries: a new array that fills its buffer; a view; an array of its own offsets. */
fm_status fm_call_new(fm_call *call, fm_array **made, const fm_view *dense);
fm_status fm_call_alias(fm_call *call, fm_array **made, const fm_array *base, const fm_view *view);
fm_status fm_call_index(fm_call *call, fm_array **made, const fm_shape *shape,
                        const int64_t *strides);

/* Checks that *out has this shape and can take this dtype. If it is NULL it is made, with its axes
 * ordered as by fm_view_dense_like. */
fm_status fm_call_result(fm_call *call, fm_array **out, const fm_shape *shape, fm_dtype dtype,
                         const int64_t *guide);

/* Adds an instruction, by way of a temporary if its output overlaps an input. With an empty output
 * it adds nothing. */
fm_status fm_call_emit(fm_call *call, const fm_instruction *instruction);
/* target = source, with no checks. */
fm_status fm_call_copy(fm_call *call, fm_array *target, const fm_array *source);
/* Temporaries with the shape and the order of x: an unwritten one, and a copy. */
fm_status fm_call_new_like(fm_call *call, fm_array **made, const fm_array *x, fm_dtype dtype);
fm_status fm_call_copy_of(fm_call *call, fm_array **made, const fm_array *x, fm_dtype dtype);
/* x itself if it has the dtype and is dense in the order of `guide`, and else an unwritten array
 * that is. fm_call_copy between the two then does only what is needed. */
fm_status fm_call_laid_out(fm_call *call, fm_array **made, const fm_array *x, fm_dtype dtype,
                           const int64_t *guide);

/* Instructions count their uses of arrays that the caller sees as constant. */
static inline fm_array *fm_input(const fm_array *x)
{
    return (fm_array *)x;
}

/* x itself if it has that dtype, and else a copy that has. */
static inline fm_status fm_call_as_dtype(fm_call *call, fm_array **made, const fm_array *x,
                                         fm_dtype dtype)
{
    *made = fm_input(x);
    return x->view.dtype == dtype ? FM_OK : fm_call_copy_of(call, made, x, dtype);
}

#endif
