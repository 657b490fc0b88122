#pragma once

#include <QLineEdit>

#include "data/dataset.h"
#include "ui/controllers/worker.h"
#include "ui/widgets/table_view.h"

namespace itsrec::ui {

/// Searches the items of a dataset by title words or item id. The row ids of `matches` are item indices.
class ItemSearch : public QWidget {
public:
    ItemSearch(const QString& name, const fs::path& workspace);

    /// Repeats the search in `dataset`. A null `dataset` clears the matches.
    void setDataset(std::shared_ptr<const Dataset> dataset);

    TableView* const matches;

private:
    void searchItems();

    QLineEdit* m_queryEdit;
    Worker* m_searchWorker;
    std::shared_ptr<const Dataset> m_dataset;
};

}  // namespace itsrec::ui
