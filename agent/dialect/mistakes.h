/* Likely mistakes in a part as a whole, which the reader of its dialect cannot see. */
#pragma once

#include "nodeboot/userdata/userdata.h"

/* Whether a part that is declared as a script or as cloud-config holds nothing but settings.
 * Neither cloud-init nor the tool that they are for reads them there. Reports it. */
bool mistakes_find_misplaced_settings(Findings *findings, const Part *part);

/* Reports a script that cloud-init may not run, and a NodeConfig among its commands. */
void mistakes_check_script(Findings *findings, const Part *part);

/* Reports a NodeConfig among its keys, and a Terraform directive. */
void mistakes_check_cloud_config(Findings *findings, const Source *source);

/* For a part with errors: notes what comes along when text is copied from a web page. */
void mistakes_point_out_lookalikes(Findings *findings, const Source *source);
