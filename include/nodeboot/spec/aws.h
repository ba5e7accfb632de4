/* AWS's partitions, which decide its host names. */
#pragma once

typedef struct {
    const char *region_prefix; /* empty for the public cloud */
    const char *suffix, *dual_stack_suffix;
    const char *main_region;
} AwsPartition;

const AwsPartition *aws_partition_of(const char *region);
