#pragma once

#include <QWidget>

#include "experiment/run.h"

class QCPGraph;

namespace itsrec::ui {

class Plot;

/// Plots training loss, validation HR@10 and validation NDCG@10 by epoch, with linked x axes. One run is highlighted,
/// with a marker on its best epoch, and the others are translucent. The runs of a variant have the same line style.
class Curves : public QWidget {
public:
    explicit Curves(Qt::Orientation orientation);

    void clear();
    /// Adds the curves of `run`, or replaces their points. Removes them if `epochs` is empty.
    void setRun(const Run& run, const std::vector<EpochMetrics>& epochs);
    void removeRun(RunId run);
    void highlightRun(RunId run);

private:
    struct Series {
        std::array<QCPGraph*, 3> graphs{};
        std::string name;
        int styleIndex = 0;
        std::optional<EpochMetrics> bestEpoch;
    };

    void rebuildLegend();
    void updateStyles();

    std::array<Plot*, 3> m_plots;
    std::map<RunId, Series> m_series;
    int m_legendColumnCount;
    RunId m_highlightedRunId = 0;
    QWidget* m_legend;
};

}  // namespace itsrec::ui
