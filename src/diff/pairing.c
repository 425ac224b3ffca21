#include "diff/pairing.h"

#include "base/file.h"
#include "base/memory.h"
#include "checks/inventory.h"
#include "results/store.h"

#include <fts.h>
#include <string.h>

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_results_file(const FTSENT *entry)
{
    const char *dot = strrchr(entry->fts_name, '.');
    return entry->fts_info != FTS_D && entry->fts_info != FTS_DP && entry->fts_name[0] != '.' &&
           dot && strcasecmp(dot, ".json") == 0;
}

bool paths_add(TextList *paths, const char *path, Error *error)
{
    if (!file_is_folder(path)) {
        TEXT_LIST_ADD(paths, text_copy(path));
        return true;
    }
    size_t before = paths->count;
    FTS *walk = memory_require(fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, by_name));
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            error_set(error, ERROR_INPUT, "cannot read %s: %s", entry->fts_path,
                      strerror(entry->fts_errno));
        else if (is_results_file(entry))
            TEXT_LIST_ADD(paths, text_copy(entry->fts_path));
    }
    fts_close(walk);
    return error->kind == ERROR_NONE &&
           (paths->count > before || FAIL_INPUT(error, "%s holds no results files (*.json)", path));
}

/* All that pairing needs of a file. */
typedef struct {
    Phrase by_uuid, by_index, host, name;
    const char *path;
    const char *partner;
} RunIdentity;

static bool identify(const TextList *paths, RunIdentity *identities, HostInventory *inventory,
                     Error *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        Results results;
        if (!results_load(paths->list[i], &results, error))
            return false;
        identities[i] =
            (RunIdentity){phrase("%s %s", results.setup.device.uuid, results.setup.host),
                          setup_device_name(&results.setup), phrase("%s", results.setup.host),
                          phrase("%s", results.setup.device.name), paths->list[i]};
        inventory_add(inventory, &results.setup);
        results_release(&results);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (text_equal(identities[earlier].by_uuid.text, identities[i].by_uuid.text))
                return FAIL_INPUT(error, "%s and %s both record %s; keep one in that folder",
                                  paths->list[earlier], paths->list[i],
                                  identities[i].by_index.text);
    }
    return true;
}

static void match(RunIdentity *older, size_t old_count, RunIdentity *newer, size_t new_count,
                  bool by_uuid)
{
    FOR_EACH (after, newer, new_count) {
        for (RunIdentity *before = older; !after->partner && before < older + old_count; before++) {
            bool same = by_uuid ? text_equal(before->by_uuid.text, after->by_uuid.text)
                                : text_equal(before->by_index.text, after->by_index.text);
            if (same && !before->partner) {
                before->partner = after->path;
                after->partner = before->path;
            }
        }
    }
}

bool pairs_make(const TextList *older, const TextList *newer, Pair **pairs, size_t *count,
                Error *error)
{
    AUTO_FREE RunIdentity *before = memory_zeroed(older->count, sizeof *before);
    AUTO_FREE RunIdentity *after = memory_zeroed(newer->count, sizeof *after);
    *pairs = NULL;
    *count = 0;
    HostInventory then = {0};
    HostInventory now = {0};
    bool identified = identify(older, before, &then, error) && identify(newer, after, &now, error);
    if (identified) {
        match(before, older->count, after, newer->count, true);
        match(before, older->count, after, newer->count, false);
        FOR_EACH (file, after, newer->count)
            *ARRAY_PUSH(*pairs, *count) =
                (Pair){file->partner, file->path,
                       host_gpu_count(inventory_host(&then, file->host.text), file->name.text),
                       host_gpu_count(inventory_host(&now, file->host.text), file->name.text)};
        FOR_EACH (file, before, older->count)
            if (!file->partner)
                *ARRAY_PUSH(*pairs, *count) = (Pair){file->path, NULL};
    }
    inventory_release(&then);
    inventory_release(&now);
    return identified;
}
