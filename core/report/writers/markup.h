#pragma once

#include "report/charts/chart.h"

namespace itsrec {

/// Returns `text` escaped for the content or an attribute value of an HTML or SVG element.
std::string escapeHtml(std::string_view text);
/// Returns a table element with the caption of `table`, followed by one paragraph per note.
std::string renderHtmlTable(const Table& table);
/// Returns an svg element for inline use. Its text and grid lines are styled by resources/report.css.
std::string renderSvgChart(const Chart& chart);

}  // namespace itsrec
