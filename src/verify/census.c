#include "verify/census.h"

#include "base/memory.h"
#include "base/number.h"

static CensusHost *find_host(const Census *census, const char *name)
{
    FOR_EACH (host, census->hosts, census->host_count)
        if (text_equal(host->host, name))
            return host;
    return NULL;
}

void census_add(Census *census, const Setup *setup)
{
    CensusHost *host = find_host(census, setup->host);
    if (!host) {
        host = ARRAY_PUSH(census->hosts, census->host_count);
        host->host = text_copy(setup->host);
    }
    Phrase device = phrase("%ld %s", setup->device.index, setup->device.uuid);
    if (text_list_add_once(&host->devices, device.text))
        TEXT_LIST_ADD(&host->names, text_copy(setup->device.name));
}

static int64_t count_on(const CensusHost *host, const char *name)
{
    int64_t count = 0;
    for (size_t i = 0; host && i < host->names.count; i++)
        count += !name || text_equal(host->names.list[i], name);
    return count;
}

int64_t census_count(const Census *census, const char *host, const char *name)
{
    return count_on(find_host(census, host), name);
}

int64_t census_most(const Census *census, const char *name)
{
    int64_t most = 0;
    FOR_EACH (host, census->hosts, census->host_count)
        most = number_max(most, count_on(host, name));
    return most;
}

void census_release(Census *census)
{
    FOR_EACH (host, census->hosts, census->host_count) {
        free(host->host);
        text_list_release(&host->devices);
        text_list_release(&host->names);
    }
    free(census->hosts);
}
