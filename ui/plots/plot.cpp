#include "ui/plots/plot.h"

#include <QSvgGenerator>

#include "ui/controllers/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

Plot::Plot(const QString& name, const QString& xTitle, const QString& yTitle) {
    setObjectName(name);
    setMinimumSize(180, 130);
    setFocusPolicy(Qt::TabFocus);  // The Menu key opens the context menu of the focus widget.
    setLocale(QLocale::c());
    xAxis->setLabel(xTitle);
    yAxis->setLabel(yTitle);
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    applyColors();

    const auto markZoomed = [this] {
        m_isZoomed = true;
        for (Plot* other : m_linkedPlots) other->m_isZoomed = true;
    };
    connect(this, &QCustomPlot::mouseWheel, this, markZoomed);
    connect(this, &QCustomPlot::mouseMove, this, [this, markZoomed](const QMouseEvent* event) {
        if (event->buttons().testFlag(Qt::LeftButton)) markZoomed();
        showValueTooltip(event);
    });
    const auto resetZoom = [this] {
        m_isZoomed = false;
        refreshPlot();
        for (Plot* other : m_linkedPlots) {
            other->m_isZoomed = false;
            other->refreshPlot();
        }
    };
    connect(this, &QCustomPlot::mouseDoubleClick, this, resetZoom);

    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction("Reset zoom", this, resetZoom);
    addAction("Copy plot", this,
              [this] { drawWithLegend([this] { QApplication::clipboard()->setPixmap(toPixmap(0, 0, 2)); }); });
    addAction("Export…", this, &Plot::exportToFile);
}

void Plot::linkXAxis(Plot* other) {
    for (const auto& [from, to] : {std::pair(this, other), std::pair(other, this)}) {
        from->m_linkedPlots.push_back(to);
        connect(from->xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), to,
                [linkedPlot = to](const QCPRange& range) {
                    if (!linkedPlot->m_isZoomed) return;
                    linkedPlot->xAxis->setRange(range);
                    linkedPlot->replot(rpQueuedReplot);
                });
    }
}

void Plot::fitAxes() {
    xAxis->setRange(0, 2);  // rescaleAxes() keeps these range sizes if there is at most one point.
    yAxis->setRange(0, 0.02);
    rescaleAxes(true);
    xAxis->scaleRange(1.06);
    yAxis->scaleRange(1.12);
}

void Plot::refreshPlot() {
    if (!m_isZoomed) fitAxes();
    if (isVisible()) replot(rpQueuedReplot);
}

void Plot::showEvent(QShowEvent* /*event*/) { refreshPlot(); }

void Plot::drawWithLegend(const std::function<void()>& draw) {
    const bool wasVisible = legend->visible();
    legend->setVisible(wasVisible || (!autoAddPlottableToLegend() && legend->itemCount() > 0));
    draw();
    legend->setVisible(wasVisible);
    replot(rpQueuedReplot);
}

void Plot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) applyColors();
    QCustomPlot::changeEvent(event);
}

void Plot::applyColors() {
    QFont smallFont = QApplication::font();
    smallFont.setPixelSize(11);
    setBackground(getThemeColor("surface"));
    for (QCPAxis* axis : {xAxis, yAxis}) {
        axis->setBasePen(getThemeColor("edge"));
        axis->setTickPen(Qt::NoPen);
        axis->setSubTicks(false);
        axis->setTickLabelColor(getThemeColor("muted"));
        axis->setLabelColor(getThemeColor("muted"));
        axis->setTickLabelFont(smallFont);
        axis->setLabelFont(smallFont);
        axis->grid()->setPen(getThemeColor("line"));
        axis->grid()->setZeroLinePen(getThemeColor("faint"));
    }
    legend->setFont(smallFont);
    legend->setTextColor(getThemeColor("text"));
    legend->setBrush(getThemeColor("surface"));
    legend->setBorderPen(Qt::NoPen);
    legend->setIconSize(24, 8);
    legend->setRowSpacing(1);
    replot(rpQueuedReplot);
}

QString Plot::formatTooltip(QCPAbstractPlottable* plottable, int pointIndex) const {
    QCPPlottableInterface1D* points = plottable->interface1D();
    return QString("%1: %2 %3, %4 %5")
        .arg(plottable->name(), xAxis->label(), QString::number(points->dataMainKey(pointIndex)), yAxis->label(),
             QString::number(points->dataMainValue(pointIndex), 'g', 4));
}

void Plot::showValueTooltip(const QMouseEvent* event) {
    int pointIndex = -1;
    QCPAbstractPlottable* plottable = plottableAt(event->position(), true, &pointIndex);
    const bool isOnPoint =
        plottable != nullptr && pointIndex >= 0 && pointIndex < plottable->interface1D()->dataCount();
    QToolTip::showText(event->globalPosition().toPoint(),
                       isOnPoint ? makePlainTooltip(formatTooltip(plottable, pointIndex)) : QString(), this);
}

void Plot::exportToFile() {
    showSaveFileDialog(this, {"PNG image (*.png)", "PDF (*.pdf)", "SVG (*.svg)"}, [this](const QString& file) {
        const auto saveToPath = [&](const QString& path) {
            if (file.endsWith(".pdf", Qt::CaseInsensitive)) return savePdf(path);
            if (!file.endsWith(".svg", Qt::CaseInsensitive)) return savePng(path, 0, 0, 2);
            QSvgGenerator svg;
            svg.setFileName(path);
            svg.setViewBox(rect());
            QCPPainter painter;
            if (!painter.begin(&svg)) return false;
            toPainter(&painter, width(), height());
            return painter.end();
        };
        try {
            replaceFile(file.toStdString(), [&](const fs::path& path) {
                bool isSaved = false;
                drawWithLegend([&] { isSaved = saveToPath(toQString(path.string())); });
                if (!isSaved) throw RuntimeError("Cannot write the plot to {}.", file.toStdString());
            });
        } catch (const std::exception& error) {
            showWarning(this, toQString(error.what()));
        }
    });
}

}  // namespace itsrec::ui
