/* What the AWS CLI prints about launch templates and instances, whole or after --query. */

#include "kinds.h"

/* EC2 allows no more versions of a launch template, so a longer list is something else. */
enum { MAX_QUERIED_VALUES = 10000 };

typedef struct {
    Document *document;
    DocumentOptions options;
    bool is_alone; /* the value is the whole file */
    unsigned count;
} Walk;

static const Doc *member(const Walk *walk, JsonPlace map, const char *key) {
    return json_to_doc(&walk->document->findings, json_get(map, key));
}

static void add(Walk *walk, Ec2UserData given) {
    walk->count++;
    given.is_asked_for = walk->is_alone;
    if (!given.name)
        given.name = walk->is_alone
                         ? "UserData"
                         : arena_printf(walk->document->findings.arena, "UserData/%u", walk->count);
    ec2_user_data_add(walk->document, given, walk->options);
}

/* `data` has the user data, and `version` the name. */
static void read_template(Walk *walk, JsonPlace version, JsonPlace data) {
    const Doc *name = member(walk, version, "LaunchTemplateName"),
              *number = member(walk, version, "VersionNumber");
    name = name ? name : member(walk, version, "LaunchTemplateId");
    name = name ? name : member(walk, version, "LaunchConfigurationName");
    add(walk, (Ec2UserData){.name = name ? arena_printf(walk->document->findings.arena, "%s%s%s",
                                                        name->text, number ? ":" : "",
                                                        number ? number->text : "")
                                         : NULL,
                            .value = member(walk, data, "UserData"),
                            .instance_type = doc_string(member(walk, data, "InstanceType")),
                            .is_template = true,
                            .has_image = json_get(data, "ImageId").at});
}

/* False if the value is none of the CLI's. */
static bool read_value(Walk *walk, JsonPlace value) {
    JsonPlace data = json_get(value, "LaunchTemplateData"), user_data = json_get(value, "UserData"),
              attribute = json_get(user_data.at ? user_data : value, "Value");
    if (value.at && *value.at == '"') {
        add(walk, (Ec2UserData){.value = json_to_doc(&walk->document->findings, value),
                                .may_be_anything = true});
    } else if (data.at || (user_data.at && *user_data.at == '"')) {
        read_template(walk, value, data.at ? data : value);
    } else if (attribute.at && (user_data.at || walk->is_alone)) {
        add(walk, (Ec2UserData){.name = doc_string(member(walk, value, "InstanceId")),
                                .value = json_to_doc(&walk->document->findings, attribute)});
    } else {
        return user_data.at;
    }
    return true;
}

bool aws_cli_read(Document *document, JsonPlace top, DocumentOptions options) {
    Walk walk = {document, options};
    JsonPlace list = *top.at == '[' ? top : (JsonPlace){0};
    JSON_EACH (each, top) {
        if (json_is(each.key, "LaunchTemplateVersions") ||
            json_is(each.key, "LaunchConfigurations"))
            list = each.value;
        if (json_is(each.key, "LaunchTemplateVersion"))
            top = each.value;
    }
    size_t count = 0;
    JSON_EACH (item, list)
        count++;
    if (list.at == top.at && count > MAX_QUERIED_VALUES)
        return false;
    /* Any file of a directory may be a string, or a list of strings. */
    walk.is_alone = count < 2 && !options.is_unasked;
    bool is_ours = list.at ? list.at != top.at : read_value(&walk, top);
    JSON_EACH (item, list)
        is_ours |= read_value(&walk, item.value);
    return is_ours;
}
