/* The daemon may not change /usr, so a helper does this. An image that is baked for its mode is
 * never switched. */

#include "image_switch.h"

#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/owners.h"

bool image_switch_if_needed(UnitStart *helper, const Config *config) {
    SCOPED_ARENA Arena *arena = arena_new();
    const Mode *mode = &config->plan->mode;
    ImageState wanted;
    if (!config->facts.for_mode.has_units || !mode_needs_switch(mode, image_state(), &wanted))
        return false;
    if (!helper->arena) {
        log_info("switching the image to '%s': %s", image_state_name(wanted), mode->reason);
        unit_run(helper,
                 arena_printf(arena, "nodeboot-switch@%s.service", image_state_name(wanted)));
    }
    return true;
}

void mode_publish(const Mode *mode) {
    File file = {PATH_MODE_SETTING, bytes_of(mode->setting), MODE_PUBLIC};
    Error error;
    if (!disk_has("", &file) && disk_write_file("", file, &error) < 0)
        log_warning("%s", error.message);
}
