#pragma once

#include <QComboBox>
#include <QDialog>

#include "data/amazon.h"

namespace itsrec::ui {

/// Selects a release and a category of the Amazon reviews dataset, and shows the citation and the terms of use.
class AmazonDialog : public QDialog {
public:
    AmazonDialog(AmazonCatalog catalog, QWidget* parent);

    const AmazonRelease& getRelease() const { return m_catalog.releases.at(m_releaseCombo->currentIndex()); }
    std::string getCategory() const { return getRelease().categories.at(m_categoryCombo->currentIndex()); }

private:
    AmazonCatalog m_catalog;
    QComboBox* m_releaseCombo;
    QComboBox* m_categoryCombo;
};

}  // namespace itsrec::ui
