#include "nodeboot/spec/aws.h"

#include "nodeboot/base/text.h"

static const AwsPartition partitions[] = {
    {"cn-", "amazonaws.com.cn", "api.amazonwebservices.com.cn", "cn-northwest-1"},
    {"eusc-de-", "amazonaws.eu", "api.amazonwebservices.eu", "eusc-de-east-1"},
    {"us-gov-", "amazonaws.com", "api.aws", "us-gov-west-1"},
    {"us-iso-", "c2s.ic.gov", "api.aws.ic.gov", "us-iso-east-1"},
    {"us-isob-", "sc2s.sgov.gov", "api.aws.scloud", "us-isob-east-1"},
    {"eu-isoe-", "cloud.adc-e.uk", "api.cloud-aws.adc-e.uk", "eu-isoe-west-1"},
    {"us-isof-", "csp.hci.ic.gov", "api.aws.hci.ic.gov", "us-isof-south-1"},
    {"", "amazonaws.com", "api.aws", "us-west-2"},
};

const AwsPartition *aws_partition_of(const char *region) {
    const AwsPartition *partition = partitions;
    while (!text_after(region, partition->region_prefix))
        partition++;
    return partition;
}
