/* What a cloud keeps about an instance: a tag on EC2, and a guest attribute on GCE. */

#include "channels.h"
#include "nodeboot/doc/json.h"

/* A key with a slash would keep an instance from having its tags in the metadata. */
#define TAG_KEY "nodeboot:status"
enum { TAG_MAX_BYTES = 256 };

static bool tag_is_on(const Doc *setting) {
    return TEXT_IN(doc_string(setting), "instance", "interface");
}

static const char *find_tag_obstacle(const Delivery *delivery) {
    const Config *config = delivery->config;
    if (config->machine.cloud != &cloud_aws)
        return "this machine is not on EC2";
    return config->facts.instance_id && config->facts.mac ? NULL : "the instance's ID is not known";
}

static void send_tag(Delivery *delivery) {
    const Config *config = delivery->config;
    const char *place = doc_text_at(spec_get(&config->plan->spec, SETTING_REPORT), "ec2Tag");
    AwsClient *client = config_aws_client(config, &delivery->job);
    client->tries = ARENA_NEW(delivery->job.arena, Tries);
    client->tries->count = TRIES_ONE;
    aws_set_tag(
        client,
        &(Ec2Tag){.instance_id = text_equal(place, "instance") ? config->facts.instance_id : NULL,
                  .mac = config->facts.mac,
                  .key = TAG_KEY,
                  .value = report_line(delivery->job.arena, delivery->report, TAG_MAX_BYTES)});
}

const Channel channel_ec2_tag = {"ec2Tag", tag_is_on, find_tag_obstacle, send_tag};

static bool attribute_is_on(const Doc *setting) {
    return doc_bool(setting, false);
}

static const char *find_attribute_obstacle(const Delivery *delivery) {
    return delivery->config->machine.cloud == &cloud_gce ? NULL : "this machine is not on GCE";
}

static void send_attribute(Delivery *delivery) {
    Arena *arena = delivery->job.arena;
    HttpRequest request = gce_guest_attribute_request(
        arena, delivery->config->machine.metadata_endpoint, "nodeboot/status",
        json_write(arena, delivery->report, JSON_ONE_LINE));
    request.timeout_usec = REPORT_TIMEOUT_USEC;
    http_start(delivery->job.loop, arena, &request, delivery_end, delivery);
}

const Channel channel_guest_attribute = {"gceGuestAttribute", attribute_is_on,
                                         find_attribute_obstacle, send_attribute};
