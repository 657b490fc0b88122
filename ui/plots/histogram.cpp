#include "ui/plots/histogram.h"

#include "ui/widgets/theme.h"

namespace itsrec::ui {
namespace {

QString formatBinLabel(int bin) { return bin == 0 ? "1" : QString("%1–%2").arg(1LL << bin).arg((2LL << bin) - 1); }

}  // namespace

Histogram::Histogram(const QString& name, const QString& xTitle, const QString& yTitle)
    : Plot(name, xTitle, yTitle), m_bars(new QCPBars(xAxis, yAxis)) {
    m_bars->setPen(Qt::NoPen);
    m_bars->setBrush(createVariantPen(0).color());
    xAxis->setTicker(m_ticker);
    xAxis->grid()->setVisible(false);
    setInteractions({});  // Without zoom, the mouse wheel scrolls the page.
}

void Histogram::setCounts(const std::vector<int64_t>& counts) {
    m_bars->data()->clear();
    m_ticker->clear();
    for (int bin = 0; bin < std::ssize(counts); ++bin) {
        if (counts[bin] == 0 && m_bars->dataCount() == 0) continue;
        m_bars->addData(bin, static_cast<double>(counts[bin]));
        m_ticker->addTick(bin, formatBinLabel(bin));
    }
    xAxis->setTickLabelRotation(m_bars->dataCount() > 5 ? -40 : 0);
    refreshPlot();
}

void Histogram::fitAxes() {
    Plot::fitAxes();
    yAxis->setRangeLower(0);
}

QString Histogram::formatTooltip(QCPAbstractPlottable* /*plottable*/, int pointIndex) const {
    return QString("%1 with %2: %3")
        .arg(yAxis->label(), formatBinLabel(static_cast<int>(m_bars->dataMainKey(pointIndex))),
             QString::number(m_bars->dataMainValue(pointIndex), 'f', 0));
}

}  // namespace itsrec::ui
