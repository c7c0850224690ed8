/* The real helpers of ops.def for one precision. formula_helpers.h includes this twice, with FM_R
 * the real type, and M(name) a function's name in that precision. */

FM_HELPER bool M(fm_isinf)(FM_R a)
{
    return M(fabs)(a) == (FM_R)INFINITY;
}

FM_HELPER bool M(fm_isfinite)(FM_R a)
{
    return M(fabs)(a) < (FM_R)INFINITY;
}

FM_HELPER FM_R M(fm_lgamma)(FM_R a)
{
#ifdef __CUDACC_RTC__
    return M(lgamma)(a);
#else
    int sign; /* plain lgamma stores it in a global */
    return FM_LGAMMA_R(a, &sign);
#endif
}

FM_HELPER FM_R M(fm_hypot)(FM_R a, FM_R b)
{
#ifdef __CUDACC_RTC__
    /* CUDA's may round the largest finite value up to infinity. */
    const FM_R negligible = sizeof(FM_R) == 4 ? 0x1p-13 : 0x1p-27;
    if (M(fabs)(a) < M(fabs)(b) * negligible || M(fabs)(b) < M(fabs)(a) * negligible)
        return M(fmax)(M(fabs)(a), M(fabs)(b));
#endif
    return M(hypot)(a, b);
}

FM_HELPER FM_R M(fm_soft_threshold)(FM_R a, FM_R amount)
{
    const FM_R rest = M(fabs)(a) - amount;
    return rest < 0 ? 0 : M(copysign)((FM_R)1, a) * rest;
}

/* The remainder takes the sign of the divisor, as in Python. */
FM_HELPER FM_R M(fm_remainder)(FM_R a, FM_R b)
{
    const FM_R rest = M(fmod)(a, b);
    if (rest == 0)
        return M(copysign)((FM_R)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Agrees with fm_remainder, which floor(a / b) does not where the quotient rounds up. */
FM_HELPER FM_R M(fm_floor_divide)(FM_R a, FM_R b)
{
    if (b == 0)
        return a / b;
    const FM_R rest = M(fmod)(a, b);
    const FM_R quotient = (a - rest) / b - (FM_R)(rest != 0 && (rest < 0) != (b < 0));
    if (quotient == 0)
        return M(copysign)((FM_R)0, a / b);
    const FM_R whole = M(floor)(quotient);
    return whole + (FM_R)(quotient - whole > (FM_R)0.5);
}

FM_HELPER bool M(fm_signbit)(FM_R a)
{
    return M(copysign)((FM_R)1, a) < 0;
}

FM_HELPER FM_R M(fm_logaddexp)(FM_R a, FM_R b)
{
    if (a == b) /* equal infinities have no difference */
        return a + (FM_R)FM_LN2;
    return (a > b ? a : b) + M(log1p)(M(exp)(-M(fabs)(a - b)));
}

FM_HELPER FM_R M(fm_clip)(FM_R a, FM_R lowest, FM_R highest)
{
    /* With || it would not vectorise. */
    const FM_R raised = ((a < lowest) | (lowest != lowest)) ? lowest : a;
    return ((raised > highest) | (highest != highest)) ? highest : raised;
}

/* Adding a whole half would round up the number just below a half. */
FM_HELPER FM_R M(fm_round_away)(FM_R a)
{
    const FM_R almost_half = (FM_R)(sizeof(FM_R) == 4 ? 0x1.fffffep-2 : 0x1.fffffffffffffp-2);
    return M(trunc)(a + M(copysign)(almost_half, a));
}

FM_HELPER FM_R M(fm_ldexp)(FM_R a, FM_R b)
{
    const FM_R beyond_any = 4096;
    return b != b ? b : M(ldexp)(a, (int)M(fm_clip)(b, -beyond_any, beyond_any));
}

/* What is left of a after `times` times b, with the sign of `sign`. */
FM_HELPER FM_R M(fm_tolerant_rest)(FM_R a, FM_R b, FM_R times, FM_R sign)
{
    const FM_R rounding = (FM_R)(sizeof(FM_R) == 4 ? 0x1p-23 : 0x1p-52);
    const FM_R nearest = M(fm_round_away)(a / b);
    const bool is_multiple =
        (b != M(trunc)(b)) & (M(fabs)(a / b - nearest) < rounding * M(fabs)(nearest));
    const FM_R rest = is_multiple ? 0 : a - b * times;
    return a == b ? rest : M(copysign)(rest, sign);
}

#ifndef __CUDACC_RTC__
/* The x for which erf(x) is `area` and erfc(x) is `tail`, of which the smaller is exact. Halley's
 * method refines Winitzki's approximation ("A handy approximation for the error function"). */
FM_LONG_HELPER FM_R M(fm_invert_erf)(double area, double tail)
{
    if (tail == 0)
        return (FM_R)INFINITY;
    const double shape = 0.147;
    const double logarithm = area < 0.5 ? log1p(-area * area) : log(tail * (1 + area));
    const double middle = 2 / (FM_PI * shape) + logarithm / 2;
    double x = sqrt(sqrt(middle * middle - logarithm / shape) - middle);
    for (int steps = tail > 1e-3 ? 2 : 4; steps > 0; steps--) {
        const double excess = area < 0.5 ? erf(x) - area : tail - erfc(x);
        const double root = exp(x * x / 2); /* its square may overflow */
        const double step = excess * root * root * (sqrt(FM_PI) / 2);
        x -= step / (1 + x * step);
    }
    return (FM_R)x;
}
#endif

FM_HELPER FM_R M(fm_erfinv)(FM_R a)
{
#ifdef __CUDACC_RTC__
    return M(erfinv)(a);
#else
    return M(copysign)(M(fm_invert_erf)(fabs((double)a), 1 - fabs((double)a)), a);
#endif
}

FM_HELPER FM_R M(fm_erfcinv)(FM_R a)
{
#ifdef __CUDACC_RTC__
    return M(erfcinv)(a);
#else
    return M(copysign)(M(fm_invert_erf)(fabs(1 - (double)a), a < 1 ? a : 2 - a), 1 - a);
#endif
}
