/* Element-wise ops by MATLAB's rules, and the terms that they are composed from. */
#ifndef GATEWAY_ELEMENTWISE_ELEMENTWISE_H
#define GATEWAY_ELEMENTWISE_ELEMENTWISE_H

#include "gateway.h"

/* ---- Terms (terms.c) ---- */

/* An array or a host scalar, as it counts in `dtype`. The op that reads it converts it. */
typedef struct {
    fm_operand operand;
    fm_dtype dtype;
} term;

term array_term(const fm_array *x);
/* A constant that takes the dtype of the other operands. */
term number(double x);
/* Host data is uploaded, unless it is a scalar. A sparse matrix is refused. */
term to_term(const value *v);
/* The shape that MATLAB expands the values to, if any; and terms that the core broadcasts to it. */
fm_shape expanded_shape(const value *values, int count);
void expand(term *terms, const value *values, int count);

/* As `convert`. */
term as_dtype(term x, fm_dtype dtype);
const fm_array *term_array(term x);
void give_term(term x);

/* One op of the core, by the core's rules, on terms of one dtype. */
term map1(fm_op op, term a);
term map2(fm_op op, term a, term b);
term map3(fm_op op, term a, term b, term c);
term choose(term condition, term if_true, term if_false);

/* ---- Operators (arithmetic.c, comparisons.c) ---- */

/* FM_OP_ADD, SUBTRACT, MULTIPLY, DIVIDE or POW, for terms of any dtypes. */
term arithmetic(fm_op op, term a, term b);
/* Gives that of two values, which may be sparse. */
void give_arithmetic(fm_op op, const value *a, const value *b);
/* FM_OP_EQUAL up to FM_OP_GREATER_EQUAL. Complex numbers go by magnitude, and then by angle. */
term compare(fm_op op, term a, term b);

#endif
