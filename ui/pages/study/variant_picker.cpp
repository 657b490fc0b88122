#include "ui/pages/study/variant_picker.h"

#include "experiment/data_support.h"
#include "ui/controllers/qt_text.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {
namespace {

template <typename Value>
void setMembership(std::set<Value>& values, const Value& value, bool isMember) {
    if (isMember) {
        values.insert(value);
    } else {
        values.erase(value);
    }
}

void disableIfDataMissing(QCheckBox* checkBox, MissingData missingData) {
    setDisabledReason(checkBox, toQString(formatMissingData(missingData)));
}

}  // namespace

VariantPicker::VariantPicker() : m_shuffledCheckBox(createCheckBox("shuffled (control)", "shuffled")) {
    setLayout(createVBox({createFieldCard(), createReviewCard(), createBaselineCard()}, 12));
    setSelection({});
}

QWidget* VariantPicker::createFieldCard() {
    constexpr std::array presets{std::tuple("All fields", "allFields", FieldPreset::AllFields),
                                 std::tuple("ID only", "idOnly", FieldPreset::IdOnly),
                                 std::tuple("Each alone", "eachAlone", FieldPreset::EachAlone),
                                 std::tuple("Drop one field", "dropOneField", FieldPreset::DropOneField),
                                 std::tuple("All combinations", "allCombinations", FieldPreset::AllCombinations)};
    std::vector<LayoutItem> presetButtons;
    for (const auto& [label, objectName, preset] : presets) {
        QPushButton* presetButton = createButton(label, objectName);
        connect(presetButton, &QPushButton::clicked, this,
                [this, fieldPreset = preset] { setFieldSets(makeFieldSets(getAvailableFields(), fieldPreset)); });
        presetButtons.emplace_back(presetButton);
    }
    presetButtons.emplace_back(Stretch());

    QPushButton* addButton = createButton("Add a variant", "addVariant");
    connect(addButton, &QPushButton::clicked, this, [this] {
        m_selection.fieldSets.push_back(getAvailableFields());
        setFieldSets(m_selection.fieldSets);
    });
    m_matrix->setHorizontalSpacing(20);
    m_matrix->setColumnStretch(0, 1);
    return createCard("Text fields", {createHBox(presetButtons, 6), m_matrix, createHBox({addButton, Stretch()})});
}

QWidget* VariantPicker::createReviewCard() {
    std::vector<LayoutItem> checkBoxes;
    for (const std::string& strategy : getSettingSpec("reviews.strategy").choices) {
        QCheckBox* checkBox = createCheckBox(toQString(strategy), toQString(strategy));
        connect(checkBox, &QCheckBox::clicked, this, [this, strategy](bool isChecked) {
            setMembership(m_selection.reviewStrategies, strategy, isChecked);
            emit changed();
        });
        m_strategyCheckBoxes[strategy] = checkBox;
        checkBoxes.emplace_back(checkBox, 1);
    }
    connect(m_shuffledCheckBox, &QCheckBox::clicked, this, [this](bool isChecked) {
        m_selection.includesShuffledControl = isChecked;
        emit changed();
    });
    checkBoxes.emplace_back(m_shuffledCheckBox, 1);
    return createCard("Review strategies",
                      {createHBox(checkBoxes),
                       createWrappedLabel("Each variant with reviews runs once per selected strategy.", "hint")});
}

QWidget* VariantPicker::createBaselineCard() {
    constexpr int columnCount = 4;
    auto* grid = new QGridLayout;
    for (const ModelDescriptor* model : listBaselineModels()) {
        QCheckBox* checkBox = createCheckBox(toQString(model->label), toQString(model->name));
        connect(checkBox, &QCheckBox::clicked, this, [this, model](bool isChecked) {
            setMembership(m_selection.baselines, model->kind, isChecked);
            emit changed();
        });
        m_baselineCheckBoxes[model->kind] = checkBox;
        grid->addWidget(checkBox, grid->count() / columnCount, grid->count() % columnCount);
    }
    std::vector<LayoutItem> items{grid};
    if (const std::optional<ModelKind> idOnlyModel = getModelDescriptors().front().equivalentWithoutText) {
        const std::string hint =
            fmt::format(R"(The "{}" variant is {}.)", describeFields({}), getModelDescriptor(*idOnlyModel).label);
        items.emplace_back(createWrappedLabel(toQString(hint), "hint"));
    }
    return createCard("Baselines", items);
}

void VariantPicker::setImportReport(const ImportReport& report) {
    for (const auto& [strategy, checkBox] : m_strategyCheckBoxes)
        disableIfDataMissing(checkBox, findMissingData(report, strategy));
    disableIfDataMissing(m_shuffledCheckBox, findMissingData(report, "all"));
    for (const auto& [kind, checkBox] : m_baselineCheckBoxes)
        disableIfDataMissing(checkBox, findMissingData(report, getModelDescriptor(kind)));

    const Strings fields = getAvailableTextFields(report);
    if (fields == m_availableFields) return;
    m_availableFields = fields;
    setFieldSets(makeFieldSets(fields, FieldPreset::IdOnlyAndAllFields));
}

void VariantPicker::setSelection(VariantSelection selection) {
    m_selection = std::move(selection);
    for (const auto& [strategy, checkBox] : m_strategyCheckBoxes)
        checkBox->setChecked(m_selection.reviewStrategies.contains(strategy));
    m_shuffledCheckBox->setChecked(m_selection.includesShuffledControl);
    for (const auto& [kind, checkBox] : m_baselineCheckBoxes)
        checkBox->setChecked(m_selection.baselines.contains(kind));
    setFieldSets(m_selection.fieldSets);
}

void VariantPicker::setFieldSets(std::vector<Strings> fieldSets) {
    m_selection.fieldSets = std::move(fieldSets);
    clearLayout(m_matrix);
    m_matrix->addWidget(createLabel("Variant", "hint"), 0, 0);
    const Strings& fields = getTextFieldNames();
    for (int fieldIndex = 0; fieldIndex < std::ssize(fields); ++fieldIndex)
        m_matrix->addWidget(createLabel(toQString(fields[fieldIndex]), "hint"), 0, fieldIndex + 1, Qt::AlignHCenter);
    for (int index = 0; index < std::ssize(m_selection.fieldSets); ++index) addMatrixRow(index);
    emit changed();
}

void VariantPicker::addMatrixRow(int fieldSetIndex) {
    const int row = fieldSetIndex + 1;  // Row 0 is the header.
    QLabel* nameLabel = createLabel(toQString(describeFields(m_selection.fieldSets[fieldSetIndex])));
    m_matrix->addWidget(nameLabel, row, 0);
    int column = 1;
    for (const std::string& field : getTextFieldNames()) {
        QCheckBox* checkBox = createCheckBox({}, toQString(fmt::format("{}{}", field, fieldSetIndex)));
        checkBox->setAccessibleName(toQString(fmt::format("{} in variant {}", field, row)));
        checkBox->setChecked(contains(m_selection.fieldSets[fieldSetIndex], field));
        if (!contains(getAvailableFields(), field))
            setDisabledReason(checkBox, toQString(fmt::format("The dataset has no {} field.", field)));
        connect(checkBox, &QCheckBox::clicked, this, [this, fieldSetIndex, field, nameLabel](bool isChecked) {
            Strings& fieldSet = m_selection.fieldSets[fieldSetIndex];
            fieldSet = setFieldIncluded(fieldSet, field, isChecked);
            nameLabel->setText(toQString(describeFields(fieldSet)));
            emit changed();
        });
        m_matrix->addWidget(checkBox, row, column, Qt::AlignHCenter);
        ++column;
    }
    QPushButton* removeButton = createButton("Remove", toQString(fmt::format("remove{}", fieldSetIndex)), "quiet");
    connect(removeButton, &QPushButton::clicked, this, [this, fieldSetIndex] {
        m_selection.fieldSets.erase(m_selection.fieldSets.begin() + fieldSetIndex);
        setFieldSets(m_selection.fieldSets);
    });
    m_matrix->addWidget(removeButton, row, column);
}

}  // namespace itsrec::ui
