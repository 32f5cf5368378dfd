/* reader.h: reads one process of a .fwy file into the model. */
#ifndef FW_FORMATS_FWY_READER_H
#define FW_FORMATS_FWY_READER_H

#include "formats/fwy/file.h"
#include "model/capture.h"

/* Fills an empty capture, but for its frames, process and pid. On success the capture keeps the
 * file open. */
bool fw_fwy_read(struct fw_fwy_file *file, uint32_t process, struct fw_capture *capture,
                 struct fw_error *err);

#endif
