/* Linux grants each allocation that would fit alone, and kills the process if it then uses too many
 * of them. So work that can tell what it needs asks here first. */
#ifndef FM_CORE_SYSTEM_MEMORY_H
#define FM_CORE_SYSTEM_MEMORY_H

#include <stdint.h>

/* What is free or can be freed, with swap, within a container's limit. INT64_MAX if unknown. */
int64_t fm_available_host_bytes(void);

#endif
