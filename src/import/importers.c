#include "import/importer.h"

/* The first match wins, so specific formats go first. */
const struct fw_importer *const fw_importers[] = {
    NULL,
};
