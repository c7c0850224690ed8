/* Groups: the tasks that become one step. Every task starts alone, and groups merge in pairs. */
#ifndef FM_SCHEDULE_GROUP_H
#define FM_SCHEDULE_GROUP_H

#include "schedule/program.h"
#include "schedule/space.h"

/* A task's use of a view, as an index map over its group's space. */
typedef struct {
    int view;         /* negative for a scalar, or for an input that the task lacks */
    fm_stage stage;   /* one of the first two: whether it is made for each element or each result */
    bool is_gathered; /* its position depends on data, so it is the same as no other access */
    int64_t strides[FM_MAX_RANK];
} fm_access;

enum { FM_OUTPUT_ACCESS = FM_MAX_INPUTS, FM_ACCESSES_PER_TASK };

typedef enum {
    FM_MERGED,
    FM_APART_NOT_FUSIBLE,
    FM_APART_SHAPES,
    FM_APART_OVERLAP,
    FM_APART_LONG_ROWS,
    FM_APART_STEP_BETWEEN,
    FM_APART_FULL,
    FM_APART_MEMORY,
    FM_APART_LINES,
} fm_merge_outcome;

typedef struct {
    fm_task_set members;
    fm_task_set prerequisites; /* the members of every group that must run before it */
    fm_space space;
    int first_task, last_task;
    int task_count, scalar_count, reduction_count;
    bool is_fusible;
    bool has_product;        /* a fused one, whose axes are the group's */
    bool spreads;            /* its elements read results that it writes */
    fm_merge_outcome ending; /* why a later task could not join it, if one could not */
    /* If it has line FFTs. Their axis is the first of its space, and the windows give its extents.
     */
    fm_pipeline pipeline;
    int ffts[FM_MAX_PIPELINE_FFTS]; /* tasks */
} fm_group;

typedef struct {
    fm_task_set users;   /* the tasks that touch it */
    bool is_temporary;   /* nothing outside the program sees it, and its first user fills it */
    bool must_be_stored; /* a temporary whose users cannot be one group */
} fm_buffer_use;

typedef struct {
    const fm_program *program;
    fm_access (*accesses)[FM_ACCESSES_PER_TASK]; /* for each task: its inputs, then its output */
    fm_buffer_use *buffer_uses;
    fm_group *groups; /* a group that has merged into another has a task_count of 0 */
    int *group_of;    /* for each task */
    int *part_of;     /* likewise, in a pipeline; a line FFT is in the part that feeds it */
    int *order;       /* of the groups that remain, such that each follows its prerequisites */
    int step_count;
    bool has_pipelines; /* they are built, and so groups may now merge such that they spread */
} fm_grouping;

/* Free the grouping even if this fails. */
fm_status fm_group_tasks(fm_grouping *grouping, const fm_program *program);
void fm_grouping_free(fm_grouping *grouping);

/* The space of a task alone, and its accesses over it. For the kinds that do not fuse, the axes
 * are those that step.h describes. */
void fm_place_task(fm_space *space, fm_access *accesses, const fm_program *program,
                   const fm_task *task);

/* Merges two groups if that keeps the program's meaning and the limits of a step. */
fm_merge_outcome fm_merge_groups(fm_grouping *grouping, int first, int second);

/* Likewise, for a group that has a product and one of maps that use it. */
fm_merge_outcome fm_merge_into_product(fm_grouping *grouping, int product, int maps);

/* Whether one of the two must run before some third group, and the other after it. */
bool fm_have_step_between(const fm_grouping *grouping, const fm_group *a, const fm_group *b);
/* Moves the guest's tasks to the host, and the accesses of both to the overlay's space. */
void fm_absorb_group(fm_grouping *grouping, fm_group *host, fm_group *guest,
                     const fm_overlay *overlay);

/* Makes a pipeline of each line FFT, with the maps and the line FFTs around it that can join. */
void fm_build_pipelines(fm_grouping *grouping);

/* Whether two accesses of one group touch the same element at each position; and whether they are
 * also of the same stage. */
bool fm_same_elements(const fm_program *program, const fm_access *a, const fm_access *b);
bool fm_same_access(const fm_program *program, const fm_access *a, const fm_access *b);

/* Whether the group does nothing but copy a whole buffer that nobody else can see. */
bool fm_is_plain_copy(const fm_program *program, const fm_group *group);

#endif
