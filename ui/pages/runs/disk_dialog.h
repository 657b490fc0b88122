#pragma once

#include <QDialog>

#include "util/files.h"

namespace itsrec::ui {

/// Shows the disk usage of a workspace by storage category, and frees the selected category.
class DiskDialog : public QDialog {
public:
    DiskDialog(const fs::path& workspace, QWidget* parent);
};

}  // namespace itsrec::ui
