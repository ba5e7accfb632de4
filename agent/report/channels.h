/* What the channels share. */
#pragma once

#include "nodeboot/report/channel.h"
#include "nodeboot/report/problem.h"

#define REPORT_TIMEOUT_USEC (10 * USEC_PER_SEC)

extern const Channel channel_kubernetes, channel_webhook, channel_ec2_tag, channel_guest_attribute;

/* The report as one line of at most `max_bytes`. */
const char *report_line(Arena *arena, const Doc *report, size_t max_bytes);
/* An HttpDone whose owner is a Delivery. It ends that job, in success for any 2xx. */
void delivery_end(void *object, const HttpReply *reply);
