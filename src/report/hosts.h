/* A fleet at a glance. Each adds a section, and returns the same as JSON. */
#pragma once

#include "report/document.h"

/* One row for each host, the worst first. */
json_t *hosts_describe(Document *document);

/* One row for each driver. The section is added only if there are several. */
json_t *hosts_describe_drivers(Document *document);
