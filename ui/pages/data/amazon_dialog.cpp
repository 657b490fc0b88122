#include "ui/pages/data/amazon_dialog.h"

#include "ui/controllers/qt_text.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

AmazonDialog::AmazonDialog(AmazonCatalog catalog, QWidget* parent)
    : QDialog(parent),
      m_catalog(std::move(catalog)),
      m_releaseCombo(createComboBox("release")),
      m_categoryCombo(createComboBox("category")) {
    setWindowTitle("Download Amazon reviews");
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumSize(540, 290);
    QLabel* attributionLabel = createWrappedLabel();
    QPushButton* cancelButton = createButton("Cancel", "cancelDownload");
    QPushButton* downloadButton = createButton("Download", "download", "primary");
    downloadButton->setDefault(true);
    setPageLayout(
        this, createVBox(
                  {createHBox({{createLabeledField("Release", m_releaseCombo), 1},
                               {createLabeledField("Category", m_categoryCombo), 1}}),
                   createWrappedLabel(
                       "The paper uses all 2018 reviews of Movies_and_TV. An interrupted download is resumed.", "hint"),
                   createLabel("Citation and terms of use", "heading"), attributionLabel,
                   createWrappedLabel(toQString(m_catalog.terms)), Stretch(),
                   createHBox({Stretch(), cancelButton, downloadButton})},
                  10));

    connect(m_releaseCombo, &QComboBox::currentIndexChanged, this, [this, attributionLabel] {
        m_categoryCombo->clear();
        m_categoryCombo->addItems(toQStringList(getRelease().categories));
        attributionLabel->setText(toQString(getRelease().citation));
    });
    for (const AmazonRelease& catalogRelease : m_catalog.releases)
        m_releaseCombo->addItem(toQString(catalogRelease.label));
    connect(cancelButton, &QPushButton::clicked, this, &QDialog::reject);
    connect(downloadButton, &QPushButton::clicked, this, &QDialog::accept);
}

}  // namespace itsrec::ui
