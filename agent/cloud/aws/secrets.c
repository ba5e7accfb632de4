#include "aws.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/doc/json.h"

static const char *read_secret(void *content, const Doc *reply) {
    const char *encoded = doc_string(doc_get(reply, "SecretBinary"));
    return encoded && base64_decode(reply->arena, bytes_of(encoded), content)
               ? NULL
               : "the reply has no SecretBinary";
}

static const char *read_parameter(void *content, const Doc *reply) {
    const char *text = doc_string(doc_at(reply, "Parameter.Value"));
    *(Bytes *)content = bytes_of(text ? text : "");
    return text ? NULL : "the reply has no value";
}

/* `option` is a parameter that is to be true, or NULL. */
static AwsCall call_for(const AwsClient *client, const char *name, const char *action,
                        const char *option) {
    Arena *arena = client->job.arena;
    bool is_parameter = *name == '/';
    Doc *parameters = doc_new_map(arena);
    doc_set_string(parameters, is_parameter ? "Name" : "SecretId", name);
    if (option)
        doc_set_bool(parameters, option, true);
    return (AwsCall){.service = is_parameter ? "ssm" : "secretsmanager",
                     .action = action,
                     .target = is_parameter ? "AmazonSSM" : "secretsmanager",
                     .json = json_write(arena, parameters, JSON_ONE_LINE)};
}

void aws_get_secret(AwsClient *client, const char *name, Bytes *ret_content) {
    AwsCall call = *name == '/' ? call_for(client, name, "GetParameter", "WithDecryption")
                                : call_for(client, name, "GetSecretValue", NULL);
    call.read = *name == '/' ? read_parameter : read_secret;
    call.object = ret_content;
    aws_call(client, &call);
}

void aws_delete_secret(AwsClient *client, const char *name) {
    AwsCall call = *name == '/'
                       ? call_for(client, name, "DeleteParameter", NULL)
                       : call_for(client, name, "DeleteSecret", "ForceDeleteWithoutRecovery");
    call.harmless_error = *name == '/' ? "ParameterNotFound" : "ResourceNotFoundException";
    aws_call(client, &call);
}
