#include "aws.h"
#include "nodeboot/base/encoding.h"

typedef struct {
    AwsClient *client;
    Ec2Tag tag;
    MetadataItem interface;
} Tagging;

static void create_tag(const Tagging *tagging, const char *resource) {
    Arena *arena = tagging->client->job.arena;
    const char *form =
        arena_printf(arena, "Version=2016-11-15&ResourceId.1=%s&Tag.1.Key=%s&Tag.1.Value=%s",
                     percent_encode(arena, resource), percent_encode(arena, tagging->tag.key),
                     percent_encode(arena, tagging->tag.value));
    aws_call(tagging->client, &(AwsCall){"ec2", "CreateTags", form});
}

static void on_interface(void *object) {
    const Tagging *tagging = object;
    const char *id = metadata_line(tagging->client->job.arena, &tagging->interface);
    if (id)
        create_tag(tagging, id);
    else
        job_fail(&tagging->client->job, PROBLEM_METADATA_UNAVAILABLE,
                 "the metadata service has no ID for the primary interface");
}

void aws_set_tag(AwsClient *client, const Ec2Tag *tag) {
    Arena *arena = client->job.arena;
    Tagging *tagging = ARENA_NEW(arena, Tagging);
    *tagging = (Tagging){client, *tag};
    if (tag->instance_id) {
        create_tag(tagging, tag->instance_id);
        return;
    }
    tagging->interface.path =
        arena_printf(arena, "meta-data/network/interfaces/macs/%s/interface-id", tag->mac);
    metadata_get(imds_new(&client->job, client->endpoint, NULL), &tagging->interface, 1,
                 on_interface, tagging);
}
