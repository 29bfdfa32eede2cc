/* libarchive defines this beside its table of formats, which would bring in every writer. */

#include <archive.h>
#include <errno.h>

void __archive_write_entry_filetype_unsupported(struct archive* writer, struct archive_entry* entry,
                                                const char* format) {
  (void)entry;
  archive_set_error(writer, EINVAL, "%s cannot hold this type of file", format);
}
