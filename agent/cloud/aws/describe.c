/* The facts that the metadata service does not have. */

#include "aws.h"
#include "nodeboot/base/encoding.h"

static const Doc *first_item(const Doc *doc, const char *path) {
    const Doc *list = doc_at(doc, path);
    return doc_is(list, DOC_LIST) && list->count ? list->first->value : NULL;
}

static int64_t number_at(const Doc *doc, const char *path) {
    const char *text = doc_string(doc_at(doc, path));
    int64_t number;
    return text && text_to_int(text, &number) && number >= 0 && number <= INT32_MAX ? number : 0;
}

static const char *read_instance(void *object, const Doc *reply) {
    const AwsLookup *lookup = object;
    const char *name =
        cloud_fact(lookup->results, first_item(first_item(reply, "reservationSet"), "instancesSet"),
                   "privateDnsName");
    lookup->facts->hostname = name;
    return name ? NULL : "the instance has no private DNS name yet";
}

static const char *read_instance_type(void *object, const Doc *reply) {
    const AwsLookup *lookup = object;
    const Doc *type = first_item(reply, "instanceTypeSet"), *network = doc_get(type, "networkInfo");
    lookup->facts->cpus = number_at(type, "vCpuInfo.defaultVCpus");
    lookup->facts->hypervisor = cloud_fact(lookup->results, type, "hypervisor");
    DOC_EACH (card, doc_get(network, "networkCards")) {
        if (number_at(card->value, "networkCardIndex") ==
            number_at(network, "defaultNetworkCardIndex"))
            lookup->facts->max_enis = number_at(card->value, "maximumNetworkInterfaces");
    }
    lookup->facts->ipv4_per_eni = number_at(network, "ipv4AddressesPerInterface");
    return lookup->facts->max_enis && lookup->facts->ipv4_per_eni
               ? NULL
               : "the reply has no network limits";
}

static const char *read_service_cidr(void *object, const Doc *reply) {
    const AwsLookup *lookup = object;
    const Doc *network = doc_at(reply, "cluster.kubernetesNetworkConfig");
    const char *cidr = cloud_fact(lookup->results, network, "serviceIpv6Cidr");
    lookup->facts->cluster_service_cidr =
        cidr ? cidr : cloud_fact(lookup->results, network, "serviceIpv4Cidr");
    return NULL;
}

static const char *read_cluster(void *object, const Doc *reply) {
    const AwsLookup *lookup = object;
    const Doc *cluster = doc_get(reply, "cluster");
    const char *status = cloud_fact(lookup->results, cluster, "status");
    const char *endpoint = cloud_fact(lookup->results, cluster, "endpoint"),
               *ca = cloud_fact(lookup->results, cluster, "certificateAuthority.data");
    Bytes decoded;

    /* A cluster that is UPDATING takes nodes like any other. */
    if (!endpoint || !ca || !base64_decode(lookup->client->job.arena, bytes_of(ca), &decoded) ||
        TEXT_IN(status, "DELETING", "FAILED"))
        return arena_printf(lookup->client->job.arena, "the cluster %s is %s", lookup->cluster,
                            status ? status : "not described");
    lookup->facts->cluster_endpoint = endpoint;
    lookup->facts->cluster_ca = ca;
    lookup->facts->cluster_id = doc_count(doc_at(cluster, "outpostConfig.outpostArns"))
                                    ? cloud_fact(lookup->results, cluster, "id")
                                    : NULL;
    return read_service_cidr(object, reply);
}

typedef const char *Reader(void *object, const Doc *reply);

static void ask_ec2(AwsLookup *lookup, const char *action, const char *name, const char *value,
                    Reader *read) {
    Arena *arena = lookup->client->job.arena;
    const char *form = arena_printf(arena, "Version=2016-11-15&%s.1=%s", name,
                                    percent_encode(arena, value ? value : ""));
    aws_call(lookup->client, &(AwsCall){"ec2", action, form, .read = read, .object = lookup});
}

static void ask_eks(AwsLookup *lookup, Reader *read) {
    Arena *arena = lookup->client->job.arena;
    const char *path = arena_printf(arena, "/clusters/%s", percent_encode(arena, lookup->cluster));
    aws_call(lookup->client, &(AwsCall){"eks", "DescribeCluster", .path = path, .read = read,
                                        .object = lookup, .cluster = lookup->cluster});
}

void aws_look_up_cluster(AwsLookup *lookup) {
    ask_eks(lookup, read_cluster);
}

void aws_look_up_service_cidr(AwsLookup *lookup) {
    ask_eks(lookup, read_service_cidr);
}

void aws_look_up_node_name(AwsLookup *lookup) {
    ask_ec2(lookup, "DescribeInstances", "InstanceId", lookup->facts->instance_id, read_instance);
}

void aws_look_up_instance_limits(AwsLookup *lookup) {
    ask_ec2(lookup, "DescribeInstanceTypes", "InstanceType", lookup->facts->instance_type,
            read_instance_type);
}
