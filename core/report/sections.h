#pragma once

#include "report/comparison.h"

namespace itsrec {

/// Registers a report section. The command line, the Compare page and the HTML report all read these descriptors, so a
/// new section needs only its own source file and header, and one row in sections.cpp.
struct SectionDescriptor {
    std::string name;   ///< The stable id, which is also the value of `itsrec export --table`.
    std::string title;  ///< For display only.
    /// Builds the section. Throws InputError, which states what the study lacks, if the section does not apply.
    Section (*makeSection)(const Comparison&);
    /// Set for a table with one row per case or interaction, which has no tab and is not in the HTML report.
    bool isExportOnly = false;
};

inline constexpr std::string_view resultSectionName = "results";
inline constexpr std::string_view datasetSectionName = "datasets";

/// Returns all sections in display order.
const std::vector<SectionDescriptor>& getSectionDescriptors();
/// Returns the section with this `name`. Throws InputError if there is none.
const SectionDescriptor& getSectionDescriptor(std::string_view name);

}  // namespace itsrec
