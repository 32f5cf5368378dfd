#include "import/importer.h"

extern const struct fw_importer fw_importer_chrome;
extern const struct fw_importer fw_importer_closed_formats;
extern const struct fw_importer fw_importer_nsys;
extern const struct fw_importer fw_importer_fwy;
extern const struct fw_importer fw_importer_tracy;

/* The first match wins, so specific formats go first. */
const struct fw_importer *const fw_importers[] = {
    &fw_importer_fwy,
    &fw_importer_closed_formats,
    &fw_importer_nsys,
    &fw_importer_tracy,
    &fw_importer_chrome,
    NULL,
};
