#include "backend/cpu/fft.h"

#include "backend/fft_cache.h"
#include "core/error.h"
#include "core/settings.h"
#include "core/system.h"

#include <pthread.h>
#include <string.h>

/* From fftw3.h. Plans are estimated, because measured ones would differ from run to run. */
enum { FORWARD = -1, BACKWARD = 1, ESTIMATE = 1 << 6 };

typedef struct {
    ptrdiff_t length, in_stride, out_stride;
} dimension;

#define PLAN(...)                                                                                  \
    (int rank, const dimension *axes, int batch_rank, const dimension *batch_axes, void *in,       \
     void *out, __VA_ARGS__)

#define FFTW_FUNCTIONS(X)                                                                          \
    X(void *, plan_guru64_dft, PLAN(int sign, unsigned flags))                                     \
    X(void *, plan_guru64_dft_r2c, PLAN(unsigned flags))                                           \
    X(void *, plan_guru64_dft_c2r, PLAN(unsigned flags))                                           \
    X(void, execute_dft, (void *plan, void *in, void *out))                                        \
    X(void, execute_dft_r2c, (void *plan, void *in, void *out))                                    \
    X(void, execute_dft_c2r, (void *plan, void *in, void *out))                                    \
    X(void, destroy_plan, (void *plan))

typedef struct {
    void *library;
#define X(result, name, parameters) result(*name) parameters; /* NOLINT(*-macro-parentheses) */
    FFTW_FUNCTIONS(X)
#undef X
} fftw_functions;

typedef enum { UNTRIED, HAS_NONE, USES_FFTW, USES_FALLBACK } library;

static fftw_functions fftw32, fftw64;
static pthread_mutex_t choice_lock = PTHREAD_MUTEX_INITIALIZER;
static library choice;
static fm_fft_function *fallback;
static const char *fallback_name;

void fm_set_fallback_fft(fm_fft_function *function, const char *name)
{
    if (choice == USES_FALLBACK && !function)
        return; /* a choice stands */
    fallback = function;
    fallback_name = name ? name : "the front end's";
}

static bool open_fftw(void)
{
#define X(result, name, parameters) {(void *)&fftw32.name, "fftwf_" #name},
    const fm_symbol single_symbols[] = {FFTW_FUNCTIONS(X)};
#undef X
#define X(result, name, parameters) {(void *)&fftw64.name, "fftw_" #name},
    const fm_symbol double_symbols[] = {FFTW_FUNCTIONS(X)};
#undef X
    fftw32.library = fm_library_open("libfftw3f.so.3");
    fftw64.library = fm_library_open("libfftw3.so.3");
    return fftw32.library && !FM_FIND_FUNCTIONS(fftw32.library, single_symbols) && fftw64.library &&
           !FM_FIND_FUNCTIONS(fftw64.library, double_symbols);
}

static const char *why_no_fftw(void)
{
    return fm_settings.avoids_fftw
               ? "FUSEMAT_FFTW is 0"
               : "libfftw3.so.3 and libfftw3f.so.3 could not both be loaded: install the system's "
                 "FFTW (libfftw3-double3 and libfftw3-single3 on Debian and Ubuntu)";
}

static void lock_choice(void)
{
    pthread_mutex_lock(&choice_lock);
}

static void unlock_choice(void)
{
    pthread_mutex_unlock(&choice_lock);
}

/* A fork waits for FFTW to load. Handlers that are registered first take their locks last, and this
 * lock is taken under a device's. */
__attribute__((constructor(101))) static void guard_forks(void)
{
    pthread_atfork(lock_choice, unlock_choice, unlock_choice);
}

static library chosen_library(void)
{
    lock_choice();
    if (choice == UNTRIED)
        choice = !fm_settings.avoids_fftw && open_fftw() ? USES_FFTW : HAS_NONE;
    if (choice == HAS_NONE && fallback)
        choice = USES_FALLBACK;
    const library chosen = choice;
    unlock_choice();
    return chosen;
}

bool fm_cpu_has_fftw(void)
{
    return chosen_library() == USES_FFTW;
}

fm_fft_function *fm_cpu_fallback_fft(void)
{
    return chosen_library() == USES_FALLBACK ? fallback : NULL;
}

fm_status fm_cpu_require_fft(void)
{
    return chosen_library() != HAS_NONE
               ? FM_OK
               : fm_fail(FM_ERROR_DEVICE, "FFTs on the CPU need FFTW, and %s", why_no_fftw());
}

void fm_cpu_describe_fft(FILE *report)
{
    if (fm_cpu_require_fft() != FM_OK)
        (void)fprintf(report, "cpu fft: none; %s\n", fm_last_error());
    else if (fm_cpu_has_fftw())
        (void)fprintf(report, "cpu fft: FFTW (%s)\n", fm_library_path(fftw64.library));
    else
        (void)fprintf(report, "cpu fft: %s, because %s\n", fallback_name, why_no_fftw());
}

static const fftw_functions *functions_for(fm_dtype precision)
{
    return precision == FM_FLOAT32 ? &fftw32 : &fftw64;
}

/* FFTW has a plan for a lone line of any length. To estimate one it touches neither array, and
 * notes only that they are aligned and not the same. */
static void *make_plan(const fm_fft_problem *problem)
{
    static _Alignas(FM_FFTW_ALIGNMENT) char lines[2][FM_FFTW_ALIGNMENT];
    const fftw_functions *fftw = functions_for(problem->precision);
    const dimension axis = {problem->lengths[0], 1, 1};
    if (problem->kind == FM_REAL_FORWARD)
        return fftw->plan_guru64_dft_r2c(1, &axis, 0, NULL, lines[0], lines[1], ESTIMATE);
    if (problem->kind == FM_REAL_INVERSE)
        return fftw->plan_guru64_dft_c2r(1, &axis, 0, NULL, lines[0], lines[1], ESTIMATE);
    return fftw->plan_guru64_dft(1, &axis, 0, NULL, lines[0], lines[1],
                                 problem->kind == FM_COMPLEX_FORWARD ? FORWARD : BACKWARD,
                                 ESTIMATE);
}

/* Another user of this FFTW, such as Octave, may have told its planner to use threads. Each of our
 * own threads would then start more, for every line. */
static void *make_serial_plan(const fm_fft_problem *problem)
{
    static const struct {
        const char *libraries[2], *getter, *setter;
    } names[] = {
        {{"libfftw3f_threads.so.3", "libfftw3f_omp.so.3"},
         "fftwf_planner_nthreads",
         "fftwf_plan_with_nthreads"},
        {{"libfftw3_threads.so.3", "libfftw3_omp.so.3"},
         "fftw_planner_nthreads",
         "fftw_plan_with_nthreads"},
    };
    const int is_double = problem->precision != FM_FLOAT32;
    void *threading = NULL;
    for (int i = 0; i < 2 && !threading; i++)
        threading = fm_library_open_from(FM_ALREADY_LOADED, names[is_double].libraries[i]);
    int (*get_threads)(void);
    void (*set_threads)(int);
    const fm_symbol symbols[] = {{(void *)&get_threads, names[is_double].getter},
                                 {(void *)&set_threads, names[is_double].setter}};
    const int threads = threading && !FM_FIND_FUNCTIONS(threading, symbols) ? get_threads() : 1;
    if (threads <= 1)
        return make_plan(problem);
    set_threads(1);
    void *plan = make_plan(problem);
    set_threads(threads);
    return plan;
}

static const fm_fft_plan *cached_plan(const fm_fft_problem *problem)
{
    static fm_fft_cache cache;
    const fm_fft_plan *found = fm_fft_cache_find(&cache, problem);
    if (found)
        return found;
    while (fm_fft_cache_is_full(&cache)) {
        const fm_fft_plan oldest = fm_fft_cache_take_oldest(&cache);
        functions_for(oldest.problem.precision)->destroy_plan(oldest.handle.fftw);
    }
    return fm_fft_cache_add(&cache,
                            &(fm_fft_plan){*problem, .handle.fftw = make_serial_plan(problem)});
}

fm_cpu_line_fft fm_cpu_plan_line_fft(fm_fft_kind kind, fm_dtype precision, int64_t length)
{
    const fftw_functions *fftw = functions_for(precision);
    const fm_fft_problem problem = {kind, precision, .rank = 1, .lengths = {length}, .batch = 1};
    fm_cpu_line_fft line = {fftw->execute_dft, cached_plan(&problem)->handle.fftw, kind, length,
                            fm_item_size(precision)};
    if (kind == FM_REAL_FORWARD)
        line.execute = fftw->execute_dft_r2c;
    if (kind == FM_REAL_INVERSE)
        line.execute = fftw->execute_dft_c2r;
    return line;
}

void fm_cpu_transform_line(const fm_cpu_line_fft *fft, char *in, char *out)
{
    if (fft->kind == FM_REAL_INVERSE) { /* the spectrum of reals is real at both its ends */
        memset(in + fft->part_bytes, 0, (size_t)fft->part_bytes);
        if (fft->length % 2 == 0)
            memset(in + (fft->length + 1) * fft->part_bytes, 0, (size_t)fft->part_bytes);
    }
    fft->execute(fft->plan, in, out);
}
