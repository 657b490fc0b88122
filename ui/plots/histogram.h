#pragma once

#include "ui/plots/plot.h"

namespace itsrec::ui {

/// A histogram with power-of-two bins: 1, 2–3, 4–7 and so on.
class Histogram : public Plot {
public:
    Histogram(const QString& name, const QString& xTitle, const QString& yTitle);

    /// `counts[i]` is the number of values in [2^i, 2^(i+1)). Leading empty bins are omitted.
    void setCounts(const std::vector<int64_t>& counts);

protected:
    void fitAxes() override;
    QString formatTooltip(QCPAbstractPlottable* plottable, int pointIndex) const override;

private:
    QCPBars* m_bars;
    QSharedPointer<QCPAxisTickerText> m_ticker = QSharedPointer<QCPAxisTickerText>::create();
};

}  // namespace itsrec::ui
