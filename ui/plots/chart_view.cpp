#include "ui/plots/chart_view.h"

#include "ui/controllers/qt_text.h"
#include "ui/widgets/theme.h"

namespace itsrec::ui {
namespace {

void setTickLabels(QCPAxis* axis, const Strings& names) {
    if (names.empty()) return;
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const QFontMetrics metrics(axis->tickLabelFont());
    for (int index = 0; index < std::ssize(names); ++index)
        ticker->addTick(index, metrics.elidedText(toQString(names[index]), Qt::ElideMiddle, 420));
    axis->setTicker(ticker);
    axis->grid()->setVisible(false);
}

QColor makeTranslucentColor(QColor color, double alpha) {
    color.setAlphaF(static_cast<float>(alpha));
    return color;
}

}  // namespace

ChartView::ChartView(const QString& name, Chart chart)
    : Plot(name, toQString(chart.xTitle), toQString(chart.yTitle)), m_chart(std::move(chart)) {
    setAutoAddPlottableToLegend(false);
    setTickLabels(xAxis, m_chart.xNames);
    setTickLabels(yAxis, m_chart.yNames);
    yAxis->setRangeReversed(!m_chart.yNames.empty());
    for (const Chart::Series& series : m_chart.series) {
        if (m_chart.kind == Chart::Kind::Lines) drawLine(series);
        if (m_chart.kind == Chart::Kind::Intervals) drawInterval(series);
        if (m_chart.kind == Chart::Kind::Heatmap) drawCells(series);
    }
    const int rowCount = static_cast<int>(m_chart.yNames.size());
    if (m_chart.kind == Chart::Kind::Lines) {
        auto* legendLayout = new QCPLayoutGrid;  // The legend is outside the axis rectangle, so that it covers no data.
        plotLayout()->addElement(0, 1, legendLayout);
        legendLayout->addElement(0, 0, legend);
        legendLayout->addElement(1, 0, new QCPLayoutElement(this));
        legendLayout->setRowStretchFactor(0, 0.001);
        plotLayout()->setColumnStretchFactor(1, 0.001);
        legend->setVisible(true);
    }
    setFixedHeight(rowCount == 0 ? std::max(230, 20 * legend->itemCount())
                                 : 64 + (rowCount * (m_chart.kind == Chart::Kind::Heatmap ? 56 : 26)));
    refreshPlot();
}

QCPGraph* ChartView::addSeriesGraph(const Chart::Series& series,
                                    const std::function<double(const Chart::Point&)>& getY) {
    QCPGraph* graph = addGraph();
    graph->setName(toQString(series.name));
    graph->setPen(Qt::NoPen);
    for (const Chart::Point& point : series.points) graph->addData(point.x, getY(point));
    return graph;
}

void ChartView::drawLine(const Chart::Series& series) {
    const QPen pen = createVariantPen(series.style);
    QCPGraph* lower =
        addSeriesGraph(series, [](const Chart::Point& point) { return point.range ? point.range->first : point.y; });
    QCPGraph* upper =
        addSeriesGraph(series, [](const Chart::Point& point) { return point.range ? point.range->second : point.y; });
    upper->setBrush(makeTranslucentColor(pen.color(), 0.15));
    upper->setChannelFillGraph(lower);
    for (QCPGraph* edge : {lower, upper}) edge->setSelectable(QCP::stNone);
    QCPGraph* line = addSeriesGraph(series, &Chart::Point::y);
    line->setPen(pen);
    if (std::ranges::all_of(m_chart.series, [](const Chart::Series& other) { return other.points.size() <= 12; }))
        line->setScatterStyle({QCPScatterStyle::ssDisc, pen.color(), 6});
    line->addToLegend();
}

void ChartView::drawInterval(const Chart::Series& series) {
    const QColor color = createVariantPen(series.style).color();
    for (const Chart::Point& point : series.points) {
        if (!point.range) continue;
        auto* bar = new QCPItemLine(this);
        bar->start->setCoords(point.range->first, point.y);
        bar->end->setCoords(point.range->second, point.y);
        bar->setPen(QPen(color, 2));
    }
    addSeriesGraph(series, &Chart::Point::y)->setScatterStyle({QCPScatterStyle::ssDisc, color, 9});
}

void ChartView::drawCells(const Chart::Series& series) {
    for (const Chart::Point& cell : series.points) {
        auto* box = new QCPItemRect(this);
        box->topLeft->setCoords(cell.x - 0.49, cell.y - 0.47);
        box->bottomRight->setCoords(cell.x + 0.49, cell.y + 0.47);
        box->setPen(Qt::NoPen);
        box->setBrush(makeTranslucentColor(getThemeColor("button"), 0.08 + (0.5 * m_chart.normalizeCellValue(cell))));
        auto* valueLabel = new QCPItemText(this);
        valueLabel->position->setCoords(cell.x, cell.y);
        valueLabel->setText(QString::number(cell.value, 'f', 4));
        valueLabel->setColor(getThemeColor("text"));
        valueLabel->setFont(QApplication::font());
    }
}

void ChartView::fitAxes() {
    for (const auto& [axis, names, member] :
         {std::tuple(xAxis, &m_chart.xNames, &Chart::Point::x), std::tuple(yAxis, &m_chart.yNames, &Chart::Point::y)}) {
        const auto [minValue, maxValue] = m_chart.computeExtent(member);
        axis->setRange(minValue, maxValue);
        axis->scaleRange(1.1);
        if (!names->empty()) axis->setRange(-0.5, static_cast<double>(names->size()) - 0.5);
    }
}

void ChartView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        Plot::wheelEvent(event);
    } else {
        event->ignore();
    }
}

void ChartView::changeEvent(QEvent* event) {
    for (int index = 0; index < itemCount(); ++index) {
        if (auto* valueLabel = qobject_cast<QCPItemText*>(item(index))) valueLabel->setColor(getThemeColor("text"));
    }
    Plot::changeEvent(event);
}

QString ChartView::formatTooltip(QCPAbstractPlottable* plottable, int pointIndex) const {
    if (m_chart.kind == Chart::Kind::Lines) return Plot::formatTooltip(plottable, pointIndex);
    const Chart::Point& difference =
        m_chart.series.at(static_cast<size_t>(plottable->interface1D()->dataMainValue(pointIndex))).points.front();
    Cell cell = Cell::fromNumber(difference.x);
    cell.isSigned = true;
    cell.interval = difference.range;
    return plottable->name() + ": " + toQString(cell.toDisplayString());
}

}  // namespace itsrec::ui
