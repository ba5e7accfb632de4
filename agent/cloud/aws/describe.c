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

static const char *read_instance(CloudJob *job, const Doc *reply) {
    const char *name = cloud_fact(
        job, first_item(first_item(reply, "reservationSet"), "instancesSet"), "privateDnsName");
    job->facts->hostname = name;
    return name ? NULL : "the instance has no private DNS name yet";
}

static const char *read_instance_type(CloudJob *job, const Doc *reply) {
    const Doc *type = first_item(reply, "instanceTypeSet"), *network = doc_get(type, "networkInfo");
    job->facts->cpus = number_at(type, "vCpuInfo.defaultVCpus");
    job->facts->hypervisor = cloud_fact(job, type, "hypervisor");
    DOC_EACH (card, doc_get(network, "networkCards")) {
        if (number_at(card->value, "networkCardIndex") ==
            number_at(network, "defaultNetworkCardIndex"))
            job->facts->max_enis = number_at(card->value, "maximumNetworkInterfaces");
    }
    job->facts->ipv4_per_eni = number_at(network, "ipv4AddressesPerInterface");
    return job->facts->max_enis && job->facts->ipv4_per_eni ? NULL
                                                            : "the reply has no network limits";
}

static const char *read_service_cidr(CloudJob *job, const Doc *reply) {
    const Doc *network = doc_at(reply, "cluster.kubernetesNetworkConfig");
    const char *cidr = cloud_fact(job, network, "serviceIpv6Cidr");
    job->facts->cluster_service_cidr = cidr ? cidr : cloud_fact(job, network, "serviceIpv4Cidr");
    return NULL;
}

static const char *read_cluster(CloudJob *job, const Doc *reply) {
    const Doc *cluster = doc_get(reply, "cluster");
    const char *status = cloud_fact(job, cluster, "status");
    const char *endpoint = cloud_fact(job, cluster, "endpoint"),
               *ca = cloud_fact(job, cluster, "certificateAuthority.data");
    Bytes decoded;

    /* A cluster that is UPDATING takes nodes like any other. */
    if (!endpoint || !ca || !base64_decode(job->arena, bytes_of(ca), &decoded) ||
        text_in(status, STRINGS("DELETING", "FAILED")))
        return arena_printf(job->arena, "the cluster %s is %s", job->cluster,
                            status ? status : "not described");
    job->facts->cluster_endpoint = endpoint;
    job->facts->cluster_ca = ca;
    job->facts->cluster_id = doc_count(doc_at(cluster, "outpostConfig.outpostArns"))
                                 ? cloud_fact(job, cluster, "id")
                                 : NULL;
    return read_service_cidr(job, reply);
}

static const char *ec2_form(Arena *arena, const char *name, const char *value) {
    return arena_printf(arena, "Version=2016-11-15&%s.1=%s", name,
                        percent_encode(arena, value ? value : ""));
}

void aws_look_up(CloudJob *job, Need need) {
    Arena *arena = job->arena;
    if (need == NEED_NODE_NAME)
        aws_call(job, &(AwsCall){"ec2", "DescribeInstances",
                                 ec2_form(arena, "InstanceId", job->facts->instance_id),
                                 .read = read_instance});
    else if (need == NEED_INSTANCE_LIMITS)
        aws_call(job, &(AwsCall){"ec2", "DescribeInstanceTypes",
                                 ec2_form(arena, "InstanceType", job->facts->instance_type),
                                 .read = read_instance_type});
    else
        aws_call(job, &(AwsCall){"eks", "DescribeCluster",
                                 .path = arena_printf(arena, "/clusters/%s",
                                                      percent_encode(arena, job->cluster)),
                                 .read = need == NEED_CLUSTER ? read_cluster : read_service_cidr});
}
