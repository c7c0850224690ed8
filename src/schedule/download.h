/* Brings an array to the host, and waits for as little as the back end allows. */
#ifndef FM_SCHEDULE_DOWNLOAD_H
#define FM_SCHEDULE_DOWNLOAD_H

#include "schedule/device.h"

/* x is contiguous and not empty. This submits the whole queue, and needs the run lock. */
fm_status fm_download(void *host, const fm_array *x);

#endif
