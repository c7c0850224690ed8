/* Octave keeps a range as three numbers until its data is asked for, which for a million elements
 * takes milliseconds. Only the interpreter can find its ends without that. */
#include "gateway.h"

static mxArray *ask(const char *function, const mxArray *argument)
{
    mxArray *answer;
    mexCallMATLAB(1, &answer, 1, (mxArray **)&argument, function);
    return answer;
}

bool is_range(const mxArray *host, double *first, double *last)
{
#ifdef HAVE_OCTAVE
    const bool has_ranges = true;
#else
    const bool has_ranges = false;
#endif
    if (!has_ranges || !mxIsDouble(host) || mxIsEmpty(host) ||
        !is_word(ask("typeinfo", host), "double_range"))
        return false;
    *first = mxGetScalar(host);
    const double greatest = mxGetScalar(ask("max", host));
    *last = greatest > *first ? greatest : mxGetScalar(ask("min", host));
    return true;
}
