#pragma once

#include <QCheckBox>
#include <QGridLayout>
#include <QWidget>

#include "experiment/variant_builder.h"

namespace itsrec::ui {

/// Edits a VariantSelection with a matrix of text fields and with check boxes for review strategies and baselines.
class VariantPicker : public QWidget {
    Q_OBJECT

public:
    VariantPicker();

    /// Disables the options that `report` does not support. If its text fields differ from those of the previous
    /// report, the field sets are reset to FieldPreset::IdOnlyAndAllFields.
    void setImportReport(const ImportReport& report);
    const VariantSelection& getSelection() const { return m_selection; }
    /// Displays `selection` and emits changed().
    void setSelection(VariantSelection selection);

signals:
    void changed();

private:
    QWidget* createFieldCard();
    QWidget* createReviewCard();
    QWidget* createBaselineCard();
    Strings getAvailableFields() const { return m_availableFields.value_or(Strings()); }
    void setFieldSets(std::vector<Strings> fieldSets);
    void addMatrixRow(int fieldSetIndex);

    VariantSelection m_selection;
    std::optional<Strings> m_availableFields;  ///< std::nullopt until the first call of setImportReport().
    QGridLayout* m_matrix = new QGridLayout;
    std::map<std::string, QCheckBox*> m_strategyCheckBoxes;
    QCheckBox* m_shuffledCheckBox;
    std::map<ModelKind, QCheckBox*> m_baselineCheckBoxes;
};

}  // namespace itsrec::ui
