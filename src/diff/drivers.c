#include "diff/drivers.h"

#include "base/json.h"
#include "base/memory.h"
#include "launch/value.h"

enum {
    MOST_NAMED_HOSTS = 4
};

void drivers_add(Drivers *drivers, const Setup *setup)
{
    if (setup->predicted)
        return;
    DriverUse *use = NULL;
    FOR_EACH (known, drivers->list, drivers->count)
        if (text_equal(known->kernel, setup->kernel_driver) &&
            text_equal(known->user, setup->user_driver) && known->cuda == setup->driver_cuda)
            use = known;
    if (!use) {
        use = ARRAY_PUSH(drivers->list, drivers->count);
        SET_TEXT(use->kernel, setup->kernel_driver);
        SET_TEXT(use->user, setup->user_driver);
        use->cuda = setup->driver_cuda;
    }
    use->device_count++;
    text_list_add_once(&use->hosts, setup->host);
}

static json_t *describe_use(const DriverUse *use, Table *table)
{
    Phrase cuda = use->cuda == UNKNOWN ? (Phrase){""} : value_text(use->cuda, UNIT_VERSION);
    AUTO_FREE char *named = text_list_join(&use->hosts, MOST_NAMED_HOSTS);
    TABLE_ROW(table, *use->kernel ? use->kernel : "-", *use->user ? use->user : "-", cuda.text,
              phrase("%zu", use->device_count).text, named);
    return json_pack("{so so so sI so}", "kernel_driver", json_text_or_null(use->kernel),
                     "user_driver", json_text_or_null(use->user), "driver_cuda",
                     json_text_or_null(cuda.text), "devices", (json_int_t)use->device_count,
                     "hosts", json_of_texts(&use->hosts));
}

json_t *drivers_describe(const Drivers *drivers, Document *document)
{
    Table table = {.alignment = "lllrl"};
    json_t *list = json_array();
    TABLE_ROW(&table, "kernel driver", "user-mode driver", "CUDA", "GPUs", "hosts");
    FOR_EACH (use, drivers->list, drivers->count)
        json_array_append_new(list, describe_use(use, &table));
    if (drivers->count > 1)
        document_add_section(document, "Mixed drivers", SECTION_TABLE, table);
    else
        table_release(&table);
    return list;
}

void drivers_release(Drivers *drivers)
{
    FOR_EACH (use, drivers->list, drivers->count)
        text_list_release(&use->hosts);
    free(drivers->list);
}
