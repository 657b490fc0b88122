#include "ui/pages/study/method_panel.h"

#include "features/model_hub.h"
#include "ui/controllers/qt_text.h"
#include "ui/widgets/settings_form.h"
#include "ui/widgets/widget_factory.h"
#include "ui/widgets/widget_state.h"
#include "util/platform.h"

namespace itsrec::ui {
namespace {

const Strings& getBasicSettingKeys() {
    static const Strings keys{"preset", "split.method", "reviews.count"};
    return keys;
}

/// Returns whether `key` is a model-specific setting that the default model does not use.
bool isBaselineOnlySetting(const std::string& key) {
    const auto hasKey = [&](const ModelDescriptor& model) { return contains(model.settingKeys, key); };
    return !hasKey(getModelDescriptors().front()) && std::ranges::any_of(getModelDescriptors(), hasKey);
}

/// Returns the keys of the default model that have no dedicated control on the Data page or the Study page.
Strings getAdvancedSettingKeys() {
    Strings keys;
    for (const SettingSpec& spec : getSettingsSchema()) {
        const bool hasControl = spec.isDataSetting() || contains(getBasicSettingKeys(), spec.key) ||
                                contains(Strings{"text.fields", "reviews.strategy", "model.kind", "seed"}, spec.key);
        if (!hasControl && !isBaselineOnlySetting(spec.key)) keys.push_back(spec.key);
    }
    return keys;
}

QLayout* createComboWithHelp(const QString& label, QComboBox* combo, const QString& help) {
    combo->setFixedWidth(170);
    combo->setAccessibleName(label);
    return createVBox({createHBox({{createLabel(label), 1}, combo}), createWrappedLabel(help, "hint")}, 2);
}

}  // namespace

MethodPanel::MethodPanel(SessionController& session)
    : m_encoderCombo(createComboBox("encoder")),
      m_seedsCombo(createComboBox("seeds")),
      m_basicForm(new SettingsForm(getBasicSettingKeys())),
      m_advancedForm(new SettingsForm(getAdvancedSettingKeys())) {
    constexpr int defaultSeedCount = 3;
    for (const int seedCount : {1, 2, 3, 5, 10}) {
        Study study;
        study.setSeedCount(seedCount);
        m_seedsCombo->addItem(QString::number(seedCount), toQString(dumpJson(study.seeds)));
        if (seedCount == defaultSeedCount) m_seedsCombo->setCurrentIndex(m_seedsCombo->count() - 1);
    }
    // The item index is stored as the number of parallel runs, and index 0 means automatic.
    QComboBox* workerCountCombo = createComboBox("jobs", {"automatic"});
    for (int count = 1; count <= getAvailableCoreCount(); ++count) workerCountCombo->addItem(QString::number(count));
    bindToSettings(session.preferences(), {workerCountCombo});
    refreshEncoderList();
    QPushButton* advancedToggle = createButton("Advanced settings", "advanced");
    advancedToggle->setCheckable(true);
    QWidget* advancedPanel =
        wrapLayout(createVBox({createComboWithHelp("Parallel runs", workerCountCombo,
                                                   "Automatic is limited by the CPU cores and the available memory."),
                               m_advancedForm},
                              10));
    advancedPanel->hide();
    setLayout(createVBox({createCard(
        "Training and evaluation",
        {m_basicForm,
         createComboWithHelp("Seeds", m_seedsCombo, "Runs per variant. More seeds narrow the confidence intervals."),
         createVBox({createLabel("Text encoder"), m_encoderCombo,
                     createWrappedLabel("Computes the text embeddings, which are cached for later studies.", "hint")},
                    2),
         createHBox({advancedToggle, Stretch()}), advancedPanel})}));

    connect(advancedToggle, &QPushButton::toggled, advancedPanel, &QWidget::setVisible);
    for (const SettingsForm* form : {m_basicForm, m_advancedForm})
        connect(form, &SettingsForm::changed, this, &MethodPanel::changed);
    for (const QComboBox* combo : {m_encoderCombo, m_seedsCombo, workerCountCombo})
        connect(combo, &QComboBox::activated, this, &MethodPanel::changed);
}

void MethodPanel::refreshEncoderList() {
    const int selectedIndex = std::max(0, m_encoderCombo->currentIndex());
    m_encoderCombo->clear();
    m_encoderCombo->addItem("Preset default: TF-IDF, or BERT under paper", QString());
    m_encoderCombo->addItem("TF-IDF + SVD: fast, no download", toQString(tfidfEncoderName));
    const SettingSpec& spec = getSettingSpec("text.encoder");
    for (const auto& [modelId, label, downloadSize] :
         {std::tuple(miniLmModelId, "MiniLM", "91 MB"),
          std::tuple(formatSettingValue(spec.paperValue), "BERT (as in the paper)", "440 MB")})
        m_encoderCombo->addItem(
            QString("%1: %2, %3").arg(label, downloadSize, findLocalModel(modelId) ? "downloaded" : "not downloaded"),
            toQString(modelId));
    m_encoderCombo->setCurrentIndex(selectedIndex);
}

void MethodPanel::setEncoder(const std::string& encoder) {
    const int encoderIndex = m_encoderCombo->findData(toQString(encoder));
    Settings otherSettings = m_advancedForm->getOverrides();
    otherSettings.reset("text.encoder");
    if (encoderIndex < 0 && !encoder.empty()) otherSettings.set("text.encoder", encoder);
    m_advancedForm->setOverrides(otherSettings);
    m_encoderCombo->setCurrentIndex(std::max(0, encoderIndex));
}

void MethodPanel::setReviewCount(int count) {
    m_basicForm->setOverrides(Settings(m_basicForm->getOverrides()).set("reviews.count", count));
}

void MethodPanel::extractFromStudy(Study& study) {
    const QString seeds = toQString(dumpJson(study.seeds));
    if (m_seedsCombo->findData(seeds) < 0)
        m_seedsCombo->addItem(toQString(fmt::format("seeds {}", fmt::join(study.seeds, ", "))), seeds);
    m_seedsCombo->setCurrentIndex(m_seedsCombo->findData(seeds));
    for (SettingsForm* form : {m_basicForm, m_advancedForm}) form->setOverrides(study.settings);
    setEncoder(study.settings.isSet("text.encoder") ? study.settings.getString("text.encoder") : "");
    const Settings panelSettings = getOverrides();
    for (const auto& entry : panelSettings.getOverrides().items()) study.settings.reset(entry.key());
}

Settings MethodPanel::getOverrides() const {
    Settings settings = m_basicForm->getOverrides();
    if (const QString encoder = m_encoderCombo->currentData().toString(); !encoder.isEmpty())
        settings.set("text.encoder", encoder.toStdString());
    return settings.mergedWith(m_advancedForm->getOverrides());
}

void MethodPanel::applyToStudy(Study& study) const {
    if (m_basicForm->hasError() || m_advancedForm->hasError())
        throw InputError("A setting has an invalid value. Correct the one that is marked in red.");
    study.seeds = Json::parse(m_seedsCombo->currentData().toString().toStdString()).get<std::vector<int>>();
    study.settings = study.settings.mergedWith(getOverrides());
}

void MethodPanel::setBaseSettings(const Settings& baseSettings) {
    for (SettingsForm* form : {m_basicForm, m_advancedForm}) {
        Settings otherSettings = getOverrides();
        for (const auto& entry : form->getOverrides().getOverrides().items()) otherSettings.reset(entry.key());
        Settings mergedSettings = baseSettings.mergedWith(otherSettings);
        // Variants can override these three keys. With these values, no editor that a variant may need is disabled.
        mergedSettings.reset("model.kind");
        mergedSettings.reset("text.fields");
        mergedSettings.set("reviews.strategy", "helpful");
        form->setBaseSettings(mergedSettings);
    }
    setDisabledReason(m_encoderCombo, m_advancedForm->getOverrides().isSet("text.encoder")
                                          ? "text.encoder is set in the advanced settings."
                                          : "");
}

}  // namespace itsrec::ui
