#include "diff/hosts.h"

#include "base/json.h"
#include "base/memory.h"

enum {
    MOST_NAMED = 3
};

void hosts_add(Hosts *hosts, const Setup *setup, const Diff *diff, Verdict conclusion)
{
    Host *host = NULL;
    FOR_EACH (known, hosts->list, hosts->count)
        host = text_equal(known->name, setup->host) ? known : host;
    if (!host) {
        host = ARRAY_PUSH(hosts->list, hosts->count);
        host->name = text_copy(setup->host);
    }
    host->conclusion = verdict_worse(host->conclusion, conclusion);
    if (!diff && conclusion != VERDICT_PASS)
        return;
    host->device_count++;
    host->was_compared |= diff != NULL;
    host->lacks_values |= diff && diff_has(diff, CHANGE_UNTIMED);
    text_list_add_once(&host->gpu_names, setup->device.name);
    text_list_add_once(&host->drivers,
                       *setup->user_driver ? setup->user_driver : setup->kernel_driver);
    for (size_t i = 0; diff && conclusion != VERDICT_PASS && i < diff->change_count; i++)
        if (change_conclusion(&diff->changes[i], true) != VERDICT_PASS)
            text_list_add_once(&host->parts, diff->changes[i].id.text);
}

static json_t *describe_host(const Host *host, Table *table)
{
    const char *result = host->was_compared || host->conclusion != VERDICT_PASS
                             ? verdict_name(host->conclusion)
                             : "not compared";
    AUTO_FREE char *names = text_list_join(&host->gpu_names, MOST_NAMED);
    AUTO_FREE char *drivers = text_list_join(&host->drivers, MOST_NAMED);
    AUTO_FREE char *parts = text_list_join(&host->parts, MOST_NAMED);
    if (host->lacks_values)
        text_append(&parts, "%s(some values were not compared)", *parts ? " " : "");
    TABLE_ROW(table, host->name, result, phrase("%zu", host->device_count).text, names, drivers,
              parts);
    return json_pack("{so so sI sb so}", "host", json_text(host->name), "result",
                     json_keyword(result), "devices", (json_int_t)host->device_count,
                     "lacks_values", host->lacks_values, "parts", json_of_texts(&host->parts));
}

json_t *hosts_describe(const Hosts *hosts, Document *document)
{
    Table table = {.alignment = "llrlll"};
    json_t *list = json_array();
    if (hosts->count)
        TABLE_ROW(&table, "host", "result", "GPUs", "name", "driver", "differs in");
    for (int conclusion = VERDICT_FAIL; conclusion >= VERDICT_PASS; conclusion--)
        FOR_EACH (host, hosts->list, hosts->count)
            if (host->conclusion == (Verdict)conclusion)
                json_array_append_new(list, describe_host(host, &table));
    document_add_section(document, "Hosts", SECTION_TABLE, table);
    return list;
}

void hosts_release(Hosts *hosts)
{
    FOR_EACH (host, hosts->list, hosts->count) {
        free(host->name);
        text_list_release(&host->gpu_names);
        text_list_release(&host->drivers);
        text_list_release(&host->parts);
    }
    free(hosts->list);
}
