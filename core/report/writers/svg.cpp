#include <fmt/ranges.h>

#include <cmath>

#include "report/writers/markup.h"

namespace itsrec {
namespace {

/// A linear map from [minValue, maxValue] to [firstPixel, lastPixel].
struct SvgAxisScale {
    double minValue;
    double maxValue;
    double firstPixel;
    double lastPixel;

    double operator()(double value) const {
        return firstPixel + ((lastPixel - firstPixel) * (value - minValue) / (maxValue - minValue));
    }

    /// Returns about five tick values, spaced by 1, 2 or 5 times a power of ten.
    std::vector<double> computeTicks() const {
        const double decade = std::pow(10, std::floor(std::log10((maxValue - minValue) / 6)));
        double step = decade;
        for (const double factor : {2, 5, 10}) step = (maxValue - minValue) / step > 7 ? decade * factor : step;
        std::vector<double> values;
        for (auto count = static_cast<int64_t>(std::ceil(minValue / step));
             static_cast<double>(count) * step <= maxValue; ++count)
            values.push_back(static_cast<double>(count) * step);
        return values;
    }
};

SvgAxisScale makePaddedScale(std::pair<double, double> extent, double firstPixel, double lastPixel) {
    const double padding = (extent.second - extent.first) * 0.05;
    return {extent.first - padding, extent.second + padding, firstPixel, lastPixel};
}

SvgAxisScale makeCategoricalScale(const Strings& names, double firstPixel, double lastPixel) {
    return {-0.5, static_cast<double>(names.size()) - 0.5, firstPixel, lastPixel};
}

class SvgPainter {
public:
    explicit SvgPainter(const Chart& chart)
        : m_chart(chart),
          m_bottom(top + (chart.yNames.empty() ? 250 : getRowHeight() * static_cast<double>(chart.yNames.size()))),
          m_xScale(chart.xNames.empty() ? makePaddedScale(chart.computeExtent(&Chart::Point::x), getPlotLeft(), right)
                                        : makeCategoricalScale(chart.xNames, getPlotLeft(), right)),
          m_yScale(chart.yNames.empty() ? makePaddedScale(chart.computeExtent(&Chart::Point::y), m_bottom, top)
                                        : makeCategoricalScale(chart.yNames, top, m_bottom)) {}

    std::string renderDocument() {
        drawAxes();
        double legendY = m_bottom + 48;
        for (const Chart::Series& series : m_chart.series) {
            const LineStyle style(series.style);
            const std::string strokeAttributes =
                fmt::format(R"(stroke="#{:06x}" stroke-width="2" fill="none")", style.color);
            if (m_chart.kind == Chart::Kind::Heatmap) drawCells(series);
            if (m_chart.kind == Chart::Kind::Intervals) drawIntervals(series, style, strokeAttributes);
            if (m_chart.kind == Chart::Kind::Lines) {
                legendY += 17;
                drawLine(series, style, strokeAttributes, legendY);
            }
        }
        return fmt::format(R"(<svg viewBox="0 0 {} {:.0f}" role="img" aria-label="{}">{}</svg>)", width, legendY + 8,
                           escapeHtml(m_chart.title), m_body);
    }

private:
    static constexpr double width = 760;
    static constexpr double top = 8;
    static constexpr double right = width - 16;

    double getRowHeight() const { return m_chart.kind == Chart::Kind::Heatmap ? 44 : 24; }

    double getPlotLeft() const {
        size_t maxLabelLength = 6;
        for (const std::string& name : m_chart.yNames) maxLabelLength = std::max(maxLabelLength, name.size());
        return std::min(430.0, 32 + (6.3 * static_cast<double>(maxLabelLength)));
    }

    void drawText(double x, double y, std::string_view anchor, std::string_view content,
                  std::string_view attributes = "") {
        m_body += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y + 4, anchor,
                              attributes, escapeHtml(content));
    }

    void drawSegment(double x1, double y1, double x2, double y2, std::string_view strokeAttributes) {
        m_body += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" {}/>)", x1, y1, x2, y2, strokeAttributes);
    }

    void drawAxes() {
        for (const double tick : m_chart.xNames.empty() ? m_xScale.computeTicks() : std::vector<double>()) {
            drawSegment(m_xScale(tick), top, m_xScale(tick), m_bottom,
                        tick == 0 ? R"(class="zero")" : R"(class="grid")");
            drawText(m_xScale(tick), m_bottom + 12, "middle", fmt::format("{:g}", tick));
        }
        for (const double tick : m_chart.yNames.empty() ? m_yScale.computeTicks() : std::vector<double>()) {
            drawSegment(getPlotLeft(), m_yScale(tick), right, m_yScale(tick), R"(class="grid")");
            drawText(getPlotLeft() - 6, m_yScale(tick), "end", fmt::format("{:g}", tick));
        }
        for (size_t index = 0; index < m_chart.xNames.size(); ++index)
            drawText(m_xScale(static_cast<double>(index)), m_bottom + 12, "middle", m_chart.xNames[index]);
        for (size_t index = 0; index < m_chart.yNames.size(); ++index)
            drawText(getPlotLeft() - 6, m_yScale(static_cast<double>(index)), "end", m_chart.yNames[index]);
        drawText(std::min((getPlotLeft() + right) / 2, right - (3.3 * static_cast<double>(m_chart.xTitle.size()))),
                 m_bottom + 32, "middle", m_chart.xTitle);
        drawText(-(top + m_bottom) / 2, 8, "middle", m_chart.yTitle, "transform=\"rotate(-90)\"");
    }

    void drawMarker(const Chart::Point& point, const LineStyle& style, double radius, const std::string& tooltip) {
        m_body += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="#{:06x}"><title>{}</title></circle>)",
                              m_xScale(point.x), m_yScale(point.y), radius, style.color, escapeHtml(tooltip));
    }

    void drawCells(const Chart::Series& series) {
        for (const Chart::Point& cell : series.points) {
            m_body += fmt::format(
                R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{}" fill="#2f62d6" opacity="{:.2f}"/>)",
                m_xScale(cell.x - 0.5) + 1, m_yScale(cell.y - 0.5) + 1, m_xScale(1) - m_xScale(0) - 2,
                getRowHeight() - 2, 0.08 + (0.5 * m_chart.normalizeCellValue(cell)));
            drawText(m_xScale(cell.x), m_yScale(cell.y), "middle", fmt::format("{:.4f}", cell.value),
                     R"(class="value")");
        }
    }

    void drawIntervals(const Chart::Series& series, const LineStyle& style, const std::string& strokeAttributes) {
        for (const Chart::Point& point : series.points) {
            if (point.range)
                drawSegment(m_xScale(point.range->first), m_yScale(point.y), m_xScale(point.range->second),
                            m_yScale(point.y), strokeAttributes);
            drawMarker(point, style, 4, fmt::format("{}: {:+.4f}", series.name, point.x));
        }
    }

    void drawLine(const Chart::Series& series, const LineStyle& style, std::string strokeAttributes, double legendY) {
        std::string path;
        std::string upper;
        std::string lower;
        for (const Chart::Point& point : series.points) {
            const auto formatPoint = [&](double y) {
                return fmt::format("{:.1f},{:.1f} ", m_xScale(point.x), m_yScale(y));
            };
            path += formatPoint(point.y);
            upper += formatPoint(point.range ? point.range->second : point.y);
            lower.insert(0, formatPoint(point.range ? point.range->first : point.y));
            drawMarker(point, style, series.points.size() > 12 ? 1 : 3,
                       fmt::format("{}: {:g}, {:.4f}", series.name, point.x, point.y));
        }
        strokeAttributes +=
            fmt::format(R"( stroke-dasharray="{}")",
                        fmt::join(style.dashes | std::views::transform([](double length) { return 2 * length; }), " "));
        m_body += fmt::format(R"(<polygon points="{}{}" fill="#{:06x}" opacity="0.15"/><polyline points="{}" {}/>)",
                              upper, lower, style.color, path, strokeAttributes);
        drawSegment(getPlotLeft(), legendY - 12, getPlotLeft() + 28, legendY - 12, strokeAttributes);
        drawText(getPlotLeft() + 36, legendY - 12, "start", series.name);
    }

    const Chart& m_chart;
    double m_bottom;
    SvgAxisScale m_xScale;
    SvgAxisScale m_yScale;
    std::string m_body;
};

}  // namespace

std::string renderSvgChart(const Chart& chart) { return SvgPainter(chart).renderDocument(); }

}  // namespace itsrec
