#include "core/system_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KIB = 1024, UNKNOWN = -1 };

/* The number that follows `label` at the start of a line. */
static int64_t number_in(const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return UNKNOWN;
    int64_t number = UNKNOWN;
    char line[128];
    const size_t length = strlen(label);
    while (number == UNKNOWN && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, length) != 0)
            continue;
        char *end;
        const int64_t found = strtoll(line + length, &end, 10);
        number = end > line + length ? found : UNKNOWN;
    }
    (void)fclose(file);
    return number;
}

int64_t fm_available_host_bytes(void)
{
    const int64_t memory = number_in("/proc/meminfo", "MemAvailable:");
    const int64_t swap = number_in("/proc/meminfo", "SwapFree:");
    const int64_t own = number_in("/proc/self/status", "RssAnon:");
    if (memory == UNKNOWN || swap == UNKNOWN)
        return INT64_MAX;
    int64_t limit = number_in("/sys/fs/cgroup/memory.max", "");
    if (limit == UNKNOWN)
        limit = number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "");
    const int64_t left = limit == UNKNOWN ? memory : limit / KIB - own;
    return ((left < memory ? left : memory) + swap) * KIB;
}
