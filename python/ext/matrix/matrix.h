/* The C half of cudamat.CUDAMatrix, which is a Python subclass of the Matrix type here.
 *
 * A matrix owns a reference to an Array, which reshape and free_device_memory replace. The core may
 * drop the interpreter lock, so a call works on a matrix_view, whose Array its scope keeps. */
#ifndef EXT_MATRIX_H
#define EXT_MATRIX_H

#include "call.h"

typedef struct {
    PyObject ob_base;
    PyObject *array; /* 2-D and float32; NULL while the matrix is not in device memory */
    PyObject *host;  /* numpy_array, or NULL; read it through open_host_copy */
    int64_t rows, columns;
    bool is_view, is_transposed;
    bool host_has_old_shape; /* NumPy's reshape costs four times ours, so open_host_copy does it */
} matrix_object;

typedef struct {
    fm_array *handle;
    int64_t rows, columns;
} matrix_view;

static inline matrix_object *as_matrix(PyObject *object)
{
    return (matrix_object *)object;
}

/* ---- type.c ---- */

extern PyTypeObject matrix_type;
extern PyMethodDef *const matrix_functions;

bool add_matrix_types(PyObject *module);
/* A CUDAMatrix over a 2-D float32 Array. It takes over the reference, which may be NULL. */
PyObject *matrix_wrap(PyObject *array, bool is_view);

/* ---- errors.c ---- */

extern PyObject *matrix_exception;

void raise_matrix_status(fm_status status);
/* Raises CUDAMatException for shapes that do not fit, in PyUnicode_FromFormat's syntax. */
void raise_dimensions(const call_scope *call, const char *format, ...);
#define REFUSE_DIMENSIONS(...) (raise_dimensions(__VA_ARGS__), false)
/* A matrix_view in a message. */
#define SHAPE_FORMAT "(%lld, %lld)"
#define SHAPE_VALUES(view) (long long)(view).rows, (long long)(view).columns

/* ---- operands.c ---- */

bool require_on_device(PyObject *matrix);
bool open_matrix(matrix_view *view, call_scope *call, PyObject *object);
/* The same, but transposed if set_trans asked for that. */
bool open_oriented(matrix_view *view, call_scope *call, PyObject *object);
bool transpose_view(matrix_view *view, call_scope *call);
/* `role` names the matrix in the error. */
bool require_shape(const call_scope *call, const char *role, const matrix_view *view, int64_t rows,
                   int64_t columns);
/* A matrix of that shape. */
bool to_matrix_operand(fm_operand *operand, call_scope *call, PyObject *object, int64_t rows,
                       int64_t columns);
/* The same, or a real number. */
bool to_value_operand(fm_operand *operand, call_scope *call, PyObject *object, int64_t rows,
                      int64_t columns);
/* Whatever float() takes, rounded to float32. A NULL object leaves *value alone. */
bool to_factor(double *value, PyObject *object);
bool to_matrix_shape(fm_shape *shape, call_scope *call, PyObject *object);

/* Makes `target` what the call writes, or if it is NULL a new matrix on the device of `beside`. */
bool set_target(call_scope *call, PyObject *target, int64_t rows, int64_t columns,
                const matrix_view *beside);

static inline PyObject *target_result(const call_scope *call, fm_status status)
{
    return succeeded(call, status) ? Py_NewRef(call->out) : NULL;
}

/* ---- The rest implement the rows of interface.def, whose parameters they follow. ---- */

/* elementwise.c */
typedef enum { SCALAR_OR_MATRIX, MATRIX, COLUMN_VECTOR, ROW_VECTOR, FACTOR } operand_form;

PyObject *matrix_unary(call_scope *call, fm_op op, PyObject *matrix, PyObject *target);
PyObject *matrix_binary(call_scope *call, fm_op op, operand_form form, PyObject *matrix,
                        PyObject *other, PyObject *target);
PyObject *matrix_add_scaled(call_scope *call, double sign, operand_form form, PyObject *matrix,
                            PyObject *other, PyObject *factor, PyObject *target);
PyObject *matrix_sign(call_scope *call, PyObject *matrix, PyObject *target);
PyObject *matrix_where(call_scope *call, PyObject *condition, PyObject *if_true, PyObject *if_false,
                       PyObject *target);

/* reductions.c */
PyObject *matrix_reduce(call_scope *call, fm_reduction reduction, PyObject *matrix, PyObject *axis,
                        PyObject *target, PyObject *factor);
PyObject *matrix_add_sums(call_scope *call, PyObject *self, PyObject *matrix, PyObject *axis,
                          PyObject *factor, PyObject *beta);
PyObject *matrix_norm(call_scope *call, fm_reduction norm, PyObject *matrix);
PyObject *matrix_vdot(call_scope *call, PyObject *first, PyObject *second);
PyObject *matrix_all_finite(call_scope *call, PyObject *matrix);

/* products.c */
PyObject *matrix_dot(call_scope *call, PyObject *left, PyObject *right, PyObject *target,
                     PyObject *beta, PyObject *alpha);
PyObject *matrix_add_dot(call_scope *call, double sign, PyObject *self, PyObject *left,
                         PyObject *right, PyObject *factor, PyObject *beta);
PyObject *matrix_kron(call_scope *call, PyObject *left, PyObject *right, PyObject *target);
PyObject *matrix_correlate(call_scope *call, PyObject *matrix, PyObject *kernel, PyObject *target);

/* views.c */
PyObject *matrix_transposed_view(call_scope *call, PyObject *self);
PyObject *matrix_reshape(call_scope *call, PyObject *self, PyObject *shape);
PyObject *matrix_set_trans(PyObject *self, PyObject *is_transposed);
PyObject *matrix_view_of_array(call_scope *call, PyObject *array);

/* copies.c */
PyObject *matrix_assign(call_scope *call, PyObject *self, PyObject *value);
PyObject *matrix_copy(call_scope *call, PyObject *self, PyObject *include_host);
PyObject *matrix_transpose(call_scope *call, PyObject *self, PyObject *target);
/* Also for slices.c: these copy from, and assign to, any part of a matrix. */
PyObject *copy_to_target(call_scope *call, const matrix_view *source, PyObject *target);
PyObject *assign_value(call_scope *call, PyObject *matrix, const matrix_view *part,
                       PyObject *value);

/* slices.c */
typedef enum { ROWS, COLUMNS_OR_ELEMENTS } slice_kind;

PyObject *matrix_slice(call_scope *call, PyObject *self, PyObject *start, PyObject *stop,
                       PyObject *include_host);
PyObject *matrix_get_slice(call_scope *call, slice_kind kind, PyObject *self, PyObject *start,
                           PyObject *stop, PyObject *target);
PyObject *matrix_set_slice(call_scope *call, slice_kind kind, PyObject *self, PyObject *start,
                           PyObject *stop, PyObject *value);
PyObject *matrix_select_columns(call_scope *call, PyObject *self, PyObject *indices,
                                PyObject *target);
PyObject *matrix_set_selected_columns(call_scope *call, PyObject *self, PyObject *indices,
                                      PyObject *source);

/* memory.c */
/* Lends numpy_array until the call ends; *host is NULL if the matrix has none. */
bool open_host_copy(PyObject **host, call_scope *call, PyObject *self);
/* NULL removes it. */
void set_host_copy(PyObject *self, PyObject *host);
PyObject *matrix_empty(call_scope *call, PyObject *shape);
PyObject *matrix_reset(call_scope *call, PyObject *self, PyObject *shape);
PyObject *matrix_upload(call_scope *call, PyObject *self, PyObject *host);
PyObject *matrix_download(call_scope *call, PyObject *self, PyObject *host);
PyObject *matrix_free(PyObject *self);
PyObject *matrix_set_device(call_scope *call, PyObject *number);

/* random.c */
PyObject *matrix_seed(call_scope *call, PyObject *seed);
PyObject *matrix_fill_random(call_scope *call,
                             fm_status (*fill)(fm_array *, fm_random_stream *, fm_order),
                             PyObject *self);

#endif
