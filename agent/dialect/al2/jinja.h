/* Parts that start with "## template: jinja", in which cloud-init fills in variables before it
 * reads them. Only a closed list of variables is followed, and no other construct of jinja. */
#pragma once

#include "nodeboot/spec/facts.h"
#include "nodeboot/userdata/userdata.h"

/* Whether cloud-init would render the part and then run it. A part that is declared as
 * text/cloud-config is not rendered, whatever its first line says. */
bool jinja_is_template(const Part *part);

/* The script or cloud-config that cloud-init makes of a template. It starts with "#!" or
 * "#cloud-config", and its lines keep their numbers. NULL after a finding of that severity; if that
 * is for want of a metadata item, `needs` asks for the item. */
const Source *jinja_render(Findings *findings, Severity severity, const Part *part,
                           const Facts *facts, Needs *needs);
