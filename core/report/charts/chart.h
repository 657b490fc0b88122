#pragma once

#include <optional>

#include "report/tables/table.h"

namespace itsrec {

/// The data of a plot, which the window and the HTML report each render.
struct Chart {
    enum class Kind : uint8_t {
        Lines,      ///< Lines, with Point::range drawn as a band along y.
        Intervals,  ///< One row per element of yNames, with Point::range drawn as an error bar along x.
        Heatmap,    ///< One cell per point, whose x and y are indices into xNames and yNames.
    };
    struct Point {
        double x = 0;
        double y = 0;
        std::optional<std::pair<double, double>> range;
        double value = 0;  ///< The value of a heatmap cell.
    };
    struct Series {
        std::string name;
        int style = 0;  ///< The index of its LineStyle.
        std::vector<Point> points;
    };

    Kind kind = Kind::Lines;
    std::string title;
    std::string xTitle;
    std::string yTitle;
    Strings xNames;  ///< The labels of a categorical x axis; empty for a numeric axis.
    Strings yNames;  ///< The labels of a categorical y axis, from top to bottom.
    std::vector<Series> series;

    /// Returns the minimum and maximum of `axis` (&Point::x or &Point::y), including ranges along that axis. The extent
    /// of an interval chart includes zero.
    std::pair<double, double> computeExtent(double Point::* axis) const;
    /// Returns the value of a heatmap `cell`, min-max normalised to [0, 1].
    double normalizeCellValue(const Point& cell) const;
};

/// The colour and dash pattern of a variant's style index, which are the same in every plot.
struct LineStyle {
    explicit LineStyle(int style);

    uint32_t color;              ///< 0xRRGGBB
    std::vector<double> dashes;  ///< Alternating dash and gap lengths in line widths; empty for a solid line.
};

/// The content of one report section: a table, charts, or both.
struct Section {
    std::optional<Table> table;
    std::vector<Chart> charts;
};

}  // namespace itsrec
