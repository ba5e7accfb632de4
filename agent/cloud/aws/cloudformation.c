#include "aws.h"
#include "nodeboot/base/encoding.h"

void aws_signal_stack(AwsClient *client, const StackSignal *signal) {
    Arena *arena = client->job.arena;
    const char *form = arena_printf(
        arena, "Version=2010-05-15&StackName=%s&LogicalResourceId=%s&UniqueId=%s&Status=%s",
        percent_encode(arena, signal->stack), percent_encode(arena, signal->resource),
        percent_encode(arena, signal->instance_id), signal->succeeded ? "SUCCESS" : "FAILURE");
    /* An instance that is launched after the stack is complete gets a ValidationError. */
    aws_call(client, &(AwsCall){"cloudformation", "SignalResource", form,
                                .harmless_error = "ValidationError"});
}
