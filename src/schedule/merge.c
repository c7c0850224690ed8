/* Whether two groups can be one, and the making of it.
 *
 * Two accesses of which one writes are compatible if their memory is disjoint, or if they touch the
 * same element at each position of the merged space. Nothing finer is tried. */
#include "schedule/batch.h"
#include "schedule/group.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ACCESSES = FM_MAX_GROUP_OPS * FM_ACCESSES_PER_TASK };

/* A step that stores many large temporaries has them all alive at once, where separate steps
 * could have reused one block. */
enum { FREELY_STORED_TEMPORARIES = 2, FREELY_STORED_BYTES = 64 << 20 };

/* A product's kernel works out its maps with few threads, while its tensor cores are idle. */
enum { MOST_PRODUCT_OPS = 24 };

typedef struct {
    fm_access *access;
    bool writes;
} use;

/* The uses of both groups: the host's, then the guest's. */
typedef struct {
    const fm_grouping *grouping;
    fm_group *host, *guest;
    use uses[MAX_ACCESSES];
    int host_uses, use_count;
    bool on_results; /* the guest joins the host's result stage */
    bool spreads;
    fm_overlay overlay;
    fm_task_set members;
} merger;

bool fm_same_elements(const fm_program *program, const fm_access *a, const fm_access *b)
{
    return !a->is_gathered && !b->is_gathered && fm_start_together(program, a->view, b->view) &&
           memcmp(a->strides, b->strides, sizeof a->strides) == 0;
}

bool fm_same_access(const fm_program *program, const fm_access *a, const fm_access *b)
{
    return a->stage == b->stage && fm_same_elements(program, a, b);
}

static void list_uses(merger *m, const fm_group *group)
{
    for (int t = group->first_task; t >= 0; t = fm_set_next(&group->members, t + 1)) {
        for (int i = 0; i < FM_ACCESSES_PER_TASK; i++) {
            fm_access *access = &m->grouping->accesses[t][i];
            if (access->view >= 0)
                m->uses[m->use_count++] = (use){access, i == FM_OUTPUT_ACCESS};
        }
    }
}

static fm_access merged_access(const merger *m, int number)
{
    const bool is_guest = number >= m->host_uses;
    fm_access access = *m->uses[number].access;
    fm_map_strides(access.strides, is_guest ? &m->overlay.from_guest : &m->overlay.from_host,
                   m->overlay.space.rank);
    if (is_guest && m->on_results)
        access.stage = FM_STAGE_RESULT;
    return access;
}

static bool conflict(const merger *m, int a, int b)
{
    return (m->uses[a].writes || m->uses[b].writes) &&
           fm_may_overlap(m->grouping->program, m->uses[a].access->view, m->uses[b].access->view);
}

/* How well a pair of accesses tells which axes are which. Those that conflict must agree. */
static int anchor_strength(const merger *m, int a, int b)
{
    const fm_access *host = m->uses[a].access;
    const fm_access *guest = m->uses[b].access;
    if (!conflict(m, a, b) && host->view != guest->view)
        return 0;
    const bool spans_guest = m->on_results || host->stage == FM_STAGE_ELEMENT;
    return 1 + 2 * conflict(m, a, b) + (spans_guest && guest->stage == FM_STAGE_ELEMENT);
}

static bool overlay_spaces(merger *m)
{
    enum { STRONGEST = 4 };
    const int64_t *host_strides = NULL;
    const int64_t *guest_strides = NULL;
    int best = 0;
    for (int a = 0; a < m->host_uses && best < STRONGEST; a++) {
        for (int b = m->host_uses; b < m->use_count; b++) {
            const int strength = anchor_strength(m, a, b);
            if (strength > best) {
                best = strength;
                host_strides = m->uses[a].access->strides;
                guest_strides = m->uses[b].access->strides;
            }
        }
    }
    return fm_overlay_spaces(&m->overlay, &m->host->space, host_strides, &m->guest->space,
                             guest_strides, m->on_results);
}

static fm_merge_outcome check_conflicts(merger *m)
{
    m->spreads = m->host->spreads || m->guest->spreads;
    for (int b = m->host_uses; b < m->use_count; b++) {
        const fm_access guest = merged_access(m, b);
        for (int a = 0; a < m->host_uses; a++) {
            if (!conflict(m, a, b))
                continue;
            const fm_access host = merged_access(m, a);
            if (!fm_same_elements(m->grouping->program, &host, &guest))
                return FM_APART_OVERLAP;
            m->spreads |= host.stage != guest.stage;
        }
    }
    if (!m->spreads)
        return FM_MERGED;
    if (!m->grouping->has_pipelines)
        return FM_APART_LONG_ROWS;
    const fm_space *space = &m->overlay.space;
    const int64_t longest =
        fm_is_reduced(space, space->rank - 1) ? FM_MAX_ROW_ON_CHIP : FM_MAX_COLUMN_ON_CHIP;
    return fm_space_size(space) / fm_space_kept_size(space) <= longest ? FM_MERGED
                                                                       : FM_APART_LONG_ROWS;
}

static const fm_buffer_use *buffer_use(const merger *m, int number)
{
    return &m->grouping
                ->buffer_uses[m->grouping->program->views[m->uses[number].access->view].buffer];
}

static bool stays_in_registers(const merger *m, int number)
{
    const fm_buffer_use *buffer = buffer_use(m, number);
    return buffer->is_temporary && fm_set_includes(&m->members, &buffer->users);
}

static fm_merge_outcome check_operands(const merger *m)
{
    const fm_program *program = m->grouping->program;
    const int rank = m->overlay.space.rank;
    fm_access operands[FM_MAX_STEP_OPERANDS];
    int count = 0;
    int stored_temporaries = 0;
    int64_t stored_bytes = 0;
    for (int i = 0; i < m->use_count; i++) {
        if (stays_in_registers(m, i))
            continue;
        const fm_access access = merged_access(m, i);
        int known = count - 1;
        while (known >= 0 && !fm_same_access(program, &operands[known], &access))
            known--;
        if (known >= 0)
            continue;
        if (count == FM_MAX_STEP_OPERANDS || (count + 1) * rank > FM_MAX_STEP_STRIDES)
            return FM_APART_FULL;
        operands[count++] = access;
        if (m->uses[i].writes && buffer_use(m, i)->must_be_stored) {
            stored_temporaries++;
            stored_bytes += fm_buffer_of(program, access.view)->bytes;
        }
    }
    const bool hoards =
        stored_temporaries > FREELY_STORED_TEMPORARIES && stored_bytes > FREELY_STORED_BYTES;
    return hoards ? FM_APART_MEMORY : FM_MERGED;
}

/* Merging the two ends of a longer path would make a cycle. */
static bool has_step_between(const fm_grouping *grouping, const fm_group *from, const fm_group *to)
{
    if (!fm_set_has(&to->prerequisites, from->first_task))
        return false;
    for (int i = 0; i < grouping->program->task_count; i++) {
        const fm_group *between = &grouping->groups[i];
        if (between->task_count > 0 && fm_set_has(&to->prerequisites, between->first_task) &&
            fm_set_has(&between->prerequisites, from->first_task))
            return true;
    }
    return false;
}

bool fm_have_step_between(const fm_grouping *grouping, const fm_group *a, const fm_group *b)
{
    return has_step_between(grouping, a, b) || has_step_between(grouping, b, a);
}

static bool shapes_fit(merger *m)
{
    const fm_space *host = &m->host->space;
    const fm_space *guest = &m->guest->space;
    m->on_results = fm_space_size(guest) != fm_space_size(host);
    if (!guest->reduced)
        return !m->on_results || fm_space_size(guest) == fm_space_kept_size(host);
    /* One walk must suit both: along their rows, or across them. */
    return !m->on_results &&
           fm_is_reduced(host, host->rank - 1) == fm_is_reduced(guest, guest->rank - 1);
}

static void map_accesses(fm_grouping *grouping, const fm_group *group, const fm_axis_map *map,
                         int rank)
{
    for (int t = group->first_task; t >= 0; t = fm_set_next(&group->members, t + 1)) {
        for (int i = 0; i < FM_ACCESSES_PER_TASK; i++) {
            if (grouping->accesses[t][i].view >= 0)
                fm_map_strides(grouping->accesses[t][i].strides, map, rank);
        }
    }
}

void fm_absorb_group(fm_grouping *grouping, fm_group *host, fm_group *guest,
                     const fm_overlay *overlay)
{
    map_accesses(grouping, host, &overlay->from_host, overlay->space.rank);
    map_accesses(grouping, guest, &overlay->from_guest, overlay->space.rank);
    for (int t = guest->first_task; t >= 0; t = fm_set_next(&guest->members, t + 1))
        grouping->group_of[t] = (int)(host - grouping->groups);
    fm_set_add_all(&host->members, &guest->members);
    host->space = overlay->space;
    host->first_task = host->first_task < guest->first_task ? host->first_task : guest->first_task;
    host->last_task = host->last_task > guest->last_task ? host->last_task : guest->last_task;
    host->task_count += guest->task_count;
    host->scalar_count += guest->scalar_count;
    host->reduction_count += guest->reduction_count;
    host->ending = host->ending ? host->ending : guest->ending;
    guest->task_count = 0;

    fm_set_add_all(&host->prerequisites, &guest->prerequisites);
    fm_set_remove_all(&host->prerequisites, &host->members);
    for (int i = 0; i < grouping->program->task_count; i++) {
        fm_group *later = &grouping->groups[i];
        if (later->task_count > 0 && fm_sets_meet(&later->prerequisites, &host->members)) {
            fm_set_add_all(&later->prerequisites, &host->members);
            fm_set_add_all(&later->prerequisites, &host->prerequisites);
        }
    }
}

static void commit(fm_grouping *grouping, const merger *m)
{
    for (int i = m->host_uses; i < m->use_count && m->on_results; i++)
        m->uses[i].access->stage = FM_STAGE_RESULT;
    m->host->spreads = m->spreads;
    fm_absorb_group(grouping, m->host, m->guest, &m->overlay);
}

/* A product's axes stay whole, and its threads go along the last. */
static bool follows_product(const merger *m)
{
    const int last = m->overlay.space.rank - 1;
    for (int i = m->host_uses; i < m->use_count; i++) {
        const fm_access access = merged_access(m, i);
        if (llabs(access.strides[last]) > 1 && llabs(access.strides[last - 1]) == 1 &&
            !stays_in_registers(m, i) && !fm_buffer_of(m->grouping->program, access.view)->is_index)
            return false;
    }
    return m->overlay.space.rank == m->host->space.rank;
}

static fm_merge_outcome merge(fm_grouping *grouping, int host, int guest, int most_ops)
{
    merger m;
    m.grouping = grouping;
    m.host = &grouping->groups[host];
    m.guest = &grouping->groups[guest];
    if (!shapes_fit(&m))
        return FM_APART_SHAPES;
    if (m.host->task_count + m.guest->task_count > most_ops ||
        m.host->scalar_count + m.guest->scalar_count > FM_MAX_STEP_SCALARS ||
        m.host->reduction_count + m.guest->reduction_count > FM_MAX_STEP_REDUCTIONS)
        return FM_APART_FULL;
    if (fm_have_step_between(grouping, m.host, m.guest))
        return FM_APART_STEP_BETWEEN;

    m.use_count = 0;
    list_uses(&m, m.host);
    m.host_uses = m.use_count;
    list_uses(&m, m.guest);
    m.members = m.host->members;
    fm_set_add_all(&m.members, &m.guest->members);
    if (!overlay_spaces(&m) || (m.host->has_product && !follows_product(&m)))
        return FM_APART_SHAPES;
    fm_merge_outcome outcome = check_conflicts(&m);
    if (outcome == FM_MERGED)
        outcome = check_operands(&m);
    if (outcome == FM_MERGED)
        commit(grouping, &m);
    return outcome;
}

fm_merge_outcome fm_merge_groups(fm_grouping *grouping, int first, int second)
{
    const fm_group *a = &grouping->groups[first];
    const fm_group *b = &grouping->groups[second];
    if (!a->is_fusible || !b->is_fusible)
        return FM_APART_NOT_FUSIBLE;
    const bool second_hosts = !a->space.reduced && b->space.reduced;
    return merge(grouping, second_hosts ? second : first, second_hosts ? first : second,
                 FM_MAX_GROUP_OPS);
}

fm_merge_outcome fm_merge_into_product(fm_grouping *grouping, int product, int maps)
{
    const fm_group *guest = &grouping->groups[maps];
    if (!guest->is_fusible || guest->space.reduced)
        return FM_APART_NOT_FUSIBLE;
    return merge(grouping, product, maps, MOST_PRODUCT_OPS);
}
