/* Where bootstrap.sh gets the pause image: from EKS's own ECR account in the node's region. */

#include "../primary.h"
#include "nodeboot/spec/aws.h"

static const struct {
    const char *region, *account;
} accounts[] = {
    {"af-south-1", "877085696533"},      {"ap-east-1", "800184023465"},
    {"ap-east-2", "533267051163"},       {"ap-south-2", "900889452093"},
    {"ap-southeast-3", "296578399912"},  {"ap-southeast-4", "491585149902"},
    {"ap-southeast-5", "151610086707"},  {"ap-southeast-6", "333609536671"},
    {"ap-southeast-7", "121268973566"},  {"ca-west-1", "761377655185"},
    {"cn-north-1", "918309763551"},      {"cn-northwest-1", "961992271922"},
    {"eu-central-2", "900612956339"},    {"eu-isoe-west-1", "249663109785"},
    {"eu-south-1", "590381155156"},      {"eu-south-2", "455263428931"},
    {"eusc-de-east-1", "877088126301"},  {"il-central-1", "066635153087"},
    {"me-central-1", "759879836304"},    {"me-south-1", "558608220178"},
    {"mx-central-1", "730335286997"},    {"us-gov-east-1", "151742754352"},
    {"us-gov-west-1", "013241004608"},   {"us-iso-east-1", "725322719131"},
    {"us-iso-west-1", "608367168043"},   {"us-isob-east-1", "187977181151"},
    {"us-isob-west-1", "321162350305"},  {"us-isof-east-1", "171035529773"},
    {"us-isof-south-1", "676585237158"},
};

/* The regions that were there from the start share one account. */
static const char *const first_regions[] = {
    "ap-northeast-1", "ap-northeast-2", "ap-northeast-3",
    "ap-south-1",     "ap-southeast-1", "ap-southeast-2",
    "ca-central-1",   "eu-central-1",   "eu-north-1",
    "eu-west-1",      "eu-west-2",      "eu-west-3",
    "sa-east-1",      "us-east-1",      "us-east-2",
    "us-west-1",      "us-west-2",      NULL,
};

static const char *account_in(const char *region) {
    ARRAY_EACH (row, accounts) {
        if (text_equal(row->region, region))
            return row->account;
    }
    return text_in(region, first_regions) ? "602401143452" : NULL;
}

const char *al2_pause_image(Arena *arena, const char *region, const Doc *given) {
    const char *account = doc_string(doc_get(given, "account")),
               *repository = doc_string(doc_get(given, "repository"));
    const char *version = doc_string(doc_get(given, "version"));
    const AwsPartition *partition = aws_partition_of(region);

    if (!account && !account_in(region))
        region = partition->main_region;
    if (!repository)
        repository =
            arena_printf(arena, "%s.dkr.ecr.%s.%s/eks/pause",
                         account ? account : account_in(region), region, partition->suffix);
    return arena_printf(arena, "%s:%s", repository, version ? version : "3.5");
}
