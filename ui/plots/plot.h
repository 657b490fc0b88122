#pragma once

#include <qcustomplot.h>

namespace itsrec::ui {

/// A themed plot with value tooltips, zoom, and a context menu to reset, copy and export it. New data preserves the
/// zoom.
class Plot : public QCustomPlot {
public:
    Plot(const QString& name, const QString& xTitle, const QString& yTitle);

    /// Fits the axes to the data, unless the user has zoomed, and schedules a repaint.
    void refreshPlot();
    /// Synchronises the x range of this plot and `other`, in both directions.
    void linkXAxis(Plot* other);

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;
    virtual void fitAxes();
    /// Returns the tooltip text for the point at `pointIndex` of `plottable`.
    virtual QString formatTooltip(QCPAbstractPlottable* plottable, int pointIndex) const;

private:
    void applyColors();
    /// Calls `draw` with the legend visible, because an exported image does not include a separate legend widget.
    void drawWithLegend(const std::function<void()>& draw);
    void showValueTooltip(const QMouseEvent* event);
    void exportToFile();

    bool m_isZoomed = false;
    std::vector<Plot*> m_linkedPlots;
};

}  // namespace itsrec::ui
