#include "diff/pairing.h"

#include "base/file.h"
#include "checks/inventory.h"
#include "results/store.h"

#include <fts.h>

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

static bool is_same_gpu(const ListedGpu *a, const ListedGpu *b, bool by_uuid)
{
    return text_equal(a->host->name, b->host->name) &&
           (by_uuid ? text_equal(a->uuid, b->uuid) && (*a->uuid || a->index == b->index)
                    : a->index == b->index);
}

static bool list_runs(const TextList *paths, HostInventory *runs, Error *error)
{
    FOR_EACH (path, paths->list, paths->count) {
        SCOPED(Results, results) results = {0};
        if (!results_load(*path, &results, error))
            return false;
        const ListedGpu *gpu = inventory_add(runs, &results.setup);
        for (size_t earlier = 0; earlier + 1 < runs->gpu_count; earlier++)
            if (is_same_gpu(runs->gpus[earlier], gpu, true))
                return FAIL_INPUT(error, "%s and %s both record %s; keep one in that folder",
                                  paths->list[earlier], *path,
                                  setup_device_name(&results.setup).text);
    }
    return true;
}

static void match(const TextList *older, const HostInventory *then, const HostInventory *now,
                  Pair *pairs, bool *is_paired, bool by_uuid)
{
    FOR_EACH (pair, pairs, now->gpu_count) {
        for (size_t i = 0; i < then->gpu_count; i++) {
            if (!pair->older && !is_paired[i] &&
                is_same_gpu(then->gpus[i], now->gpus[pair - pairs], by_uuid)) {
                pair->older = older->list[i];
                is_paired[i] = true;
            }
        }
    }
}

bool pairs_make(const TextList *older, const TextList *newer, Pair **pairs, size_t *count,
                Error *error)
{
    SCOPED(HostInventory, inventory) then = {0};
    SCOPED(HostInventory, inventory) now = {0};
    if (!list_runs(older, &then, error) || !list_runs(newer, &now, error))
        return false;
    FOR_EACH (gpu, now.gpus, now.gpu_count)
        *ARRAY_PUSH(*pairs, *count) =
            (Pair){NULL, newer->list[gpu - now.gpus],
                   host_gpu_count(inventory_host(&then, (*gpu)->host->name), (*gpu)->name),
                   host_gpu_count((*gpu)->host, (*gpu)->name)};
    AUTO_FREE bool *is_paired = memory_zeroed(older->count, sizeof *is_paired);
    match(older, &then, &now, *pairs, is_paired, true);
    match(older, &then, &now, *pairs, is_paired, false);
    for (size_t i = 0; i < older->count; i++)
        if (!is_paired[i])
            *ARRAY_PUSH(*pairs, *count) = (Pair){older->list[i], NULL};
    return true;
}
