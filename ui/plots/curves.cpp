#include "ui/plots/curves.h"

#include <set>

#include "ui/controllers/qt_text.h"
#include "ui/plots/plot.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {
namespace {

/// The index, in each plot, of the graph that marks the best epoch.
constexpr int markerGraphIndex = 0;

std::array<double, 3> getCurveValues(const EpochMetrics& epoch) { return {epoch.loss, epoch.hitRate, epoch.ndcg}; }

QWidget* createLegendEntry(const std::string& name, const QPen& pen) {
    QPixmap line(40, 12);
    line.setDevicePixelRatio(2);
    line.fill(Qt::transparent);
    {
        QPainter painter(&line);
        painter.setPen(pen);
        painter.drawLine(0, 3, 20, 3);
    }
    QLabel* swatch = createLabel();
    swatch->setPixmap(line);
    QLabel* text = createElidedLabel("hint");
    text->setText(toQString(name));
    return wrapLayout(createHBox({swatch, {text, 1}}, 6));
}

}  // namespace

Curves::Curves(Qt::Orientation orientation)
    : m_plots{new Plot("lossPlot", "Epoch", "Training loss"), new Plot("hitRatePlot", "Epoch", "Validation HR@10"),
              new Plot("ndcgPlot", "Epoch", "Validation NDCG@10")},
      m_legendColumnCount(orientation == Qt::Horizontal ? 4 : 1),
      m_legend(wrapLayout(new QGridLayout)) {
    const std::vector<LayoutItem> plots{{m_plots[0], 1}, {m_plots[1], 1}, {m_plots[2], 1}};
    m_legend->layout()->setContentsMargins(8, 0, 0, 0);
    m_legend->layout()->setSpacing(4);
    setLayout(createVBox({{orientation == Qt::Horizontal ? createHBox(plots) : createVBox(plots), 1}, m_legend}));
    m_plots[0]->linkXAxis(m_plots[1]);
    m_plots[0]->linkXAxis(m_plots[2]);
    m_plots[1]->linkXAxis(m_plots[2]);
    for (Plot* plot : m_plots) {
        plot->setAutoAddPlottableToLegend(false);
        plot->addLayer("front", plot->layer("main"));
        const auto integerTicker = QSharedPointer<QCPAxisTickerFixed>::create();
        integerTicker->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
        plot->xAxis->setTicker(integerTicker);
    }
    clear();
}

void Curves::clear() {
    m_series.clear();
    rebuildLegend();
    for (Plot* plot : m_plots) {
        plot->clearGraphs();
        QCPGraph* marker = plot->addGraph();
        marker->setName("Best epoch");
        marker->setLayer("front");
        plot->refreshPlot();
    }
}

void Curves::rebuildLegend() {
    auto* grid = qobject_cast<QGridLayout*>(m_legend->layout());
    clearLayout(grid);
    for (Plot* plot : m_plots) plot->legend->clearItems();  // These legends are visible only in exported images.
    std::set<int> styles;
    for (const Series& series : std::views::values(m_series)) {
        if (!styles.insert(series.styleIndex).second) continue;
        grid->addWidget(createLegendEntry(series.name, createVariantPen(series.styleIndex)),
                        grid->count() / m_legendColumnCount, grid->count() % m_legendColumnCount);
        for (QCPGraph* graph : series.graphs) graph->addToLegend();
    }
}

void Curves::setRun(const Run& run, const std::vector<EpochMetrics>& epochs) {
    if (epochs.empty()) {
        removeRun(run.id);
        return;
    }
    const auto [entry, isNew] = m_series.try_emplace(
        run.id, Series{.name = run.formatDisplayName(run.plan.name), .styleIndex = run.styleIndex});
    Series& series = entry->second;
    series.bestEpoch = *std::ranges::max_element(epochs, {}, &EpochMetrics::ndcg);
    for (size_t index = 0; index < m_plots.size(); ++index) {
        QCPGraph*& graph = series.graphs.at(index);
        if (isNew) graph = m_plots.at(index)->addGraph();
        graph->setName(toQString(fmt::format("{} (run {})", series.name, run.id)));
        graph->data()->clear();
        for (const EpochMetrics& epoch : epochs) graph->addData(epoch.number, getCurveValues(epoch).at(index));
    }
    if (isNew) rebuildLegend();
    updateStyles();
}

void Curves::removeRun(RunId run) {
    const auto entry = m_series.extract(run);
    if (!entry) return;
    for (QCPGraph* graph : entry.mapped().graphs) graph->parentPlot()->removeGraph(graph);
    rebuildLegend();
    updateStyles();
}

void Curves::highlightRun(RunId run) {
    m_highlightedRunId = run;
    updateStyles();
}

void Curves::updateStyles() {
    for (size_t index = 0; index < m_plots.size(); ++index) {
        Plot* plot = m_plots.at(index);
        QCPGraph* marker = plot->graph(markerGraphIndex);
        marker->data()->clear();
        for (const auto& [run, series] : m_series) {
            QPen pen = createVariantPen(series.styleIndex);
            if (run == m_highlightedRunId && series.bestEpoch) {
                marker->setScatterStyle({QCPScatterStyle::ssCircle, QPen(pen.color(), 2), getThemeColor("surface"), 9});
                marker->addData(series.bestEpoch->number, getCurveValues(*series.bestEpoch).at(index));
            } else {  // The width is 1 pixel, because wider pens are slow to rasterise.
                QColor translucentColor = pen.color();
                translucentColor.setAlpha(isDarkTheme() ? 210 : 140);
                pen.setColor(translucentColor);
                pen.setWidth(1);
            }
            series.graphs.at(index)->setPen(pen);
        }
        plot->refreshPlot();
    }
}

}  // namespace itsrec::ui
