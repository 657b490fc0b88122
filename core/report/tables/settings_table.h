#pragma once

#include "config/schema.h"
#include "report/tables/table.h"

namespace itsrec {

/// Returns the valid values of `spec`, such as "full, sampled" or "1 to 12", or an empty string for free text.
std::string formatAllowedValues(const SettingSpec& spec);

/// Returns the settings reference, from which docs/settings.md is generated.
Table makeSettingsTable();

}  // namespace itsrec
