/* Our trees over libyaml, json-c and expat: aliases, merge keys, scalars and limits. */

#include "cloud/aws/aws.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/yaml.h"
#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    Findings findings = {arena};
    const Doc *yaml = yaml_read(&findings, source_new(arena, "input", input));
    require(yaml || findings_errors(&findings), "a refusal has a reason");
    const Doc *docs[] = {yaml, json_parse(arena, input), xml_parse(arena, input)};
    ARRAY_EACH (doc, docs) {
        if (*doc)
            json_write(arena, *doc, JSON_ONE_LINE);
    }
}
