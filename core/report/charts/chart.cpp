#include "report/charts/chart.h"

#include <ranges>

#include "experiment/line_style.h"
#include "experiment/run.h"

namespace itsrec {

std::pair<double, double> Chart::computeExtent(double Point::* axis) const {
    const bool hasRanges = (kind == Kind::Intervals) == (axis == &Point::x);
    std::vector<double> values;
    if (kind == Kind::Intervals) values.push_back(0);
    for (const Series& line : series) {
        for (const Point& point : line.points) {
            values.push_back(point.*axis);
            if (point.range && hasRanges) values.insert(values.end(), {point.range->first, point.range->second});
        }
    }
    if (values.empty()) return {0, 1};
    const auto [minimum, maximum] = std::ranges::minmax(values);
    return minimum < maximum ? std::pair(minimum, maximum) : std::pair(minimum - 0.01, maximum + 0.01);
}

double Chart::normalizeCellValue(const Point& cell) const {
    const auto [minimum, maximum] = std::ranges::minmax(series.front().points, {}, &Point::value);
    return safeDivide(cell.value - minimum.value, maximum.value - minimum.value);
}

LineStyle::LineStyle(int style) {
    // Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
    constexpr std::array<uint32_t, lineColorCount> palette{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9};
    const std::array<std::vector<double>, lineDashCount> patterns{{{}, {4, 2}, {1, 1.5}, {5, 1.5, 1, 1.5}}};
    color = palette.at(style % palette.size());
    dashes = patterns.at(style / palette.size() % patterns.size());
}

}  // namespace itsrec
