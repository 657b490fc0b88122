#pragma once

#include <QDialog>

#include "store/workspace.h"

namespace itsrec::ui {

/// Shows which reviews of an item each review strategy selects.
class ReviewDialog : public QDialog {
public:
    /// Loads `source` on a worker thread. `settings` provides the split and `reviews.count`.
    ReviewDialog(const fs::path& workspaceDirectory, const DataSource& source, const Settings& settings,
                 QWidget* parent);
};

}  // namespace itsrec::ui
