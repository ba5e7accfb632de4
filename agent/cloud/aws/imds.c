/* IMDSv2, which is the only version that we speak. */

#include "aws.h"

#define IPV4 "http://169.254.169.254"
#define IPV6 "http://[fd00:ec2::254]"
#define MODE "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE"

static const MetadataService imds = {"/latest/", .token_path = "api/token",
                                     .token_request_header =
                                         "X-aws-ec2-metadata-token-ttl-seconds: 21600",
                                     .token_header = "X-aws-ec2-metadata-token"};

Metadata *imds_new(const Job *job, const char *endpoint, CloudSession *session) {
    if (cloud_variable_is(NULL, "AWS_EC2_METADATA_DISABLED", "true"))
        return metadata_new(job, endpoint, session, &imds, STRINGS(NULL));
    /* An instance may have either address, so without a mode both are asked at once. */
    return metadata_new(job, endpoint, session, &imds,
                        cloud_variable_is(NULL, MODE, "IPv4")   ? STRINGS(IPV4)
                        : cloud_variable_is(NULL, MODE, "IPv6") ? STRINGS(IPV6)
                                                                : STRINGS(IPV4, IPV6));
}
