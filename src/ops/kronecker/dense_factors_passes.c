#include "ops/kronecker/dense_factors_passes.h"

#include "schedule/device.h"

#include <math.h>

/* The least cost of the axes before some place, and the last group on the way there. */
typedef struct {
    double cost;
    fm_factor_group last;
} route;

/* The order is not known yet. Other axes are taken at their shortest, as they tend to be. */
static fm_factor_pass likely_pass(const fm_factor_work *work, int first, int end)
{
    fm_factor_pass pass = {work->dtype, work->before, .after = work->after * work->parts};
    for (int i = 0; i < work->axis_count; i++) {
        const fm_factor_axis *axis = &work->axes[i];
        if (i >= first && i < end)
            pass.axes[pass.axis_count++] = *axis;
        else
            *(i < first ? &pass.before : &pass.after) *=
                axis->from < axis->to ? axis->from : axis->to;
    }
    return pass;
}

static void consider(route *routes, fm_factor_group group, double cost)
{
    if (routes[group.first].cost + cost < routes[group.end].cost)
        routes[group.end] = (route){routes[group.first].cost + cost, group};
}

static void find_route(route *routes, const fm_factor_work *work, const fm_device *device, int end)
{
    routes[end].cost = INFINITY;
    if (!work->axes[end - 1].is_multiplied) {
        consider(routes, (fm_factor_group){end - 1, end, false}, 0);
        return;
    }
    const fm_factor_costs *costs = device->backend->factor_costs;
    for (int first = end - 1; first >= 0 && end - first <= FM_MAX_PASS_AXES; first--) {
        if (!work->axes[first].is_multiplied)
            continue;
        const fm_factor_pass pass = likely_pass(work, first, end);
        if (first == end - 1)
            consider(routes, (fm_factor_group){first, end, true},
                     costs->product(device->context, &pass));
        const double cost = costs->routine(device->context, &pass);
        if (isinf(cost))
            break;
        consider(routes, (fm_factor_group){first, end, false}, cost);
    }
}

/* Groups run in the order of this, so that the array shrinks before it grows. */
static double growth(const fm_factor_work *work, fm_factor_group group)
{
    double ratio = 1;
    for (int i = group.first; i < group.end; i++)
        ratio *= (double)work->axes[i].to / (double)work->axes[i].from;
    return ratio;
}

int fm_group_factors(fm_factor_group *groups, const fm_factor_work *work, const fm_device *device)
{
    route routes[FM_MAX_DENSE_FACTORS + 1] = {0};
    for (int end = 1; end <= work->axis_count; end++)
        find_route(routes, work, device, end);
    int count = 0;
    for (int end = work->axis_count; end > 0; end = routes[end].last.first) {
        const fm_factor_group group = routes[end].last;
        if (!work->axes[group.first].is_multiplied)
            continue;
        int place = count++;
        for (; place > 0 && growth(work, group) < growth(work, groups[place - 1]); place--)
            groups[place] = groups[place - 1];
        groups[place] = group;
    }
    return count;
}
