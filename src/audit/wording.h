#pragma once

#include "audit/audit.h"
#include "report/document.h"

Document audit_document(const Audit *audit);
