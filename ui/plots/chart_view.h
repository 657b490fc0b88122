#pragma once

#include "report/charts/chart.h"
#include "ui/plots/plot.h"

namespace itsrec::ui {

/// Renders a Chart. The mouse wheel zooms only while Ctrl is pressed, and otherwise scrolls the page.
class ChartView : public Plot {
public:
    ChartView(const QString& name, Chart chart);

protected:
    void fitAxes() override;
    void wheelEvent(QWheelEvent* event) override;
    void changeEvent(QEvent* event) override;
    QString formatTooltip(QCPAbstractPlottable* plottable, int pointIndex) const override;

private:
    QCPGraph* addSeriesGraph(const Chart::Series& series, const std::function<double(const Chart::Point&)>& getY);
    void drawLine(const Chart::Series& series);
    void drawInterval(const Chart::Series& series);
    void drawCells(const Chart::Series& series);

    Chart m_chart;
};

}  // namespace itsrec::ui
