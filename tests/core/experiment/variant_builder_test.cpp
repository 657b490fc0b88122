#include "experiment/variant_builder.h"

#include "experiment/data_support.h"
#include "experiment/study_builder.h"
#include "support/temp_workspace.h"

namespace itsrec::test {

class VariantBuilderTest : public QObject {
    Q_OBJECT

    /// Returns the report of a dataset with the comma-separated `contents`, which are text field names, "votes",
    /// "review_dates" and "timestamps".
    static ImportReport makeReport(
        std::string_view contents = "title,description,reviews,votes,review_dates,timestamps") {
        const Strings parts = splitList(contents);
        ImportReport report;
        for (const std::string& field : getTextFieldNames()) report.text[field] = contains(parts, field) ? 10 : 0;
        report.hasTimes = contains(parts, "timestamps");
        report.hasVotes = contains(parts, "votes");
        report.reviews.kept = contains(parts, "reviews") ? 30 : 0;
        report.reviews.undated = contains(parts, "review_dates") ? report.reviews.kept - 1 : report.reviews.kept;
        return report;
    }

    /// Returns the variants as "NAME: KEY=VALUE ...", separated by "; ".
    static std::string formatVariants(const std::vector<Variant>& variants) {
        Strings lines;
        for (const auto& [name, settings] : variants) {
            std::string line = name + ':';
            for (const auto& [key, value] : settings.getOverrides().items())
                line += fmt::format(" {}={}", key, formatSettingValue(value));
            lines.push_back(line);
        }
        return fmt::format("{}", fmt::join(lines, "; "));
    }

    static const ModelDescriptor& getBaselineModel(bool requiresText) {
        const std::vector<const ModelDescriptor*> models = listBaselineModels();
        return **std::ranges::find(models, requiresText, &ModelDescriptor::requiresText);
    }

private slots:
    void presetSelectsFieldSets_data() {
        QTest::addColumn<FieldPreset>("preset");
        QTest::addColumn<Strings>("fields");
        QTest::addColumn<std::vector<Strings>>("expectedFieldSets");
        using FieldSets = std::vector<Strings>;
        const Strings fields{"a", "b", "c"};
        const Strings empty;
        const Strings ab{"a", "b"};
        const Strings ac{"a", "c"};
        const Strings bc{"b", "c"};
        QTest::newRow("all fields") << FieldPreset::AllFields << fields << FieldSets{fields};
        QTest::newRow("ID only") << FieldPreset::IdOnly << fields << FieldSets{empty};
        QTest::newRow("ID only and all fields")
            << FieldPreset::IdOnlyAndAllFields << fields << FieldSets{empty, fields};
        QTest::newRow("each alone") << FieldPreset::EachAlone << fields << FieldSets{empty, {"a"}, {"b"}, {"c"}};
        QTest::newRow("drop one field") << FieldPreset::DropOneField << fields << FieldSets{ab, ac, bc, fields};
        QTest::newRow("all combinations")
            << FieldPreset::AllCombinations << fields << FieldSets{empty, {"a"}, {"b"}, {"c"}, ab, ac, bc, fields};
        QTest::newRow("drop the only field") << FieldPreset::DropOneField << Strings{"a"} << FieldSets{empty, {"a"}};
        QTest::newRow("no fields") << FieldPreset::IdOnlyAndAllFields << empty << FieldSets{empty};
    }

    void presetSelectsFieldSets() {
        QFETCH(FieldPreset, preset);
        QFETCH(Strings, fields);
        QFETCH(std::vector<Strings>, expectedFieldSets);
        QCOMPARE(makeFieldSets(fields, preset), expectedFieldSets);
    }

    void togglingFieldKeepsSchemaOrder() {
        QCOMPARE(setFieldIncluded({"reviews"}, "title", true), (Strings{"title", "reviews"}));
        QCOMPARE(setFieldIncluded({"reviews", "description", "title"}, "description", false),
                 (Strings{"title", "reviews"}));
    }

    void selectionExpandsToVariants_data() {
        QTest::addColumn<VariantSelection>("selection");
        QTest::addColumn<ImportReport>("report");
        QTest::addColumn<std::string>("expectedVariants");
        const auto addRow = [](const char* name, const VariantSelection& selection, const ImportReport& report,
                               const std::string& expectedVariants) {
            QTest::newRow(name) << selection << report << expectedVariants;
        };
        const std::vector<Strings> idOnly{Strings()};
        const std::vector<Strings> reviewsOnly{Strings{"reviews"}};
        addRow("ID only and two fields", {.fieldSets = {Strings(), Strings{"title", "reviews"}}}, makeReport(),
               "ID only: text.fields=; title + reviews: text.fields=title,reviews reviews.strategy=all");
        addRow("duplicate field sets", {.fieldSets = {{"title"}, {"title"}}}, makeReport(), "title: text.fields=title");
        addRow("strategies in schema order, then the control",
               {.fieldSets = reviewsOnly, .reviewStrategies = {"random", "recent"}, .includesShuffledControl = true},
               makeReport(),
               "reviews (recent): text.fields=reviews reviews.strategy=recent; "
               "reviews (random): text.fields=reviews reviews.strategy=random; "
               "reviews (shuffled): text.fields=reviews reviews.placebo=true");
        addRow("control alone", {.fieldSets = reviewsOnly, .reviewStrategies = {}, .includesShuffledControl = true},
               makeReport(), "reviews (shuffled): text.fields=reviews reviews.placebo=true");
        addRow("strategies without the reviews field",
               {.fieldSets = idOnly, .reviewStrategies = {"helpful"}, .includesShuffledControl = true}, makeReport(),
               "ID only: text.fields=");
        addRow("unsupported strategies", {.fieldSets = reviewsOnly, .reviewStrategies = {"all", "helpful", "recent"}},
               makeReport("reviews"), "reviews: text.fields=reviews reviews.strategy=all");

        const VariantSelection withBaselines{
            .fieldSets = idOnly,
            .baselines = {getModelDescriptor("pop").kind, getModelDescriptor("nearest_text").kind}};
        // Study files and exports refer to these variant names, so they must not follow the models' labels.
        addRow("baselines after the field sets", withBaselines, makeReport("title"),
               "ID only: text.fields=; POP: model.kind=pop; Nearest text: model.kind=nearest_text");
        addRow("text baseline without text", withBaselines, makeReport(""),
               "ID only: text.fields=; POP: model.kind=pop");
    }

    void selectionExpandsToVariants() {
        QFETCH(VariantSelection, selection);
        QFETCH(ImportReport, report);
        QFETCH(std::string, expectedVariants);
        QCOMPARE(formatVariants(buildVariants(selection, report)), expectedVariants);
    }

    void incompleteSelectionIsRejected_data() {
        QTest::addColumn<VariantSelection>("selection");
        QTest::addColumn<ImportReport>("report");
        QTest::addColumn<std::string>("expectedMessage");
        const std::vector<Strings> reviewsOnly{Strings{"reviews"}};
        const std::string strategyMessage = "Select a review strategy";
        QTest::newRow("empty") << VariantSelection() << makeReport() << std::string("no variants");
        QTest::newRow("no strategy") << VariantSelection{.fieldSets = reviewsOnly, .reviewStrategies = {}}
                                     << makeReport() << strategyMessage;
        QTest::newRow("only an unsupported strategy")
            << VariantSelection{.fieldSets = reviewsOnly, .reviewStrategies = {"helpful"}} << makeReport("reviews")
            << strategyMessage;
        QTest::newRow("no reviews") << VariantSelection{.fieldSets = reviewsOnly, .includesShuffledControl = true}
                                    << makeReport("title") << strategyMessage;
    }

    void incompleteSelectionIsRejected() {
        QFETCH(VariantSelection, selection);
        QFETCH(ImportReport, report);
        QFETCH(std::string, expectedMessage);
        QVERIFY_FAILS(InputError, expectedMessage, buildVariants(selection, report));
    }

    void baselinesExcludeDefaultModelAndItsEquivalent() {
        const ModelDescriptor& defaultModel = getModelDescriptors().front();
        std::vector<std::optional<ModelKind>> excludedKinds;
        for (const ModelDescriptor& model : getModelDescriptors()) {
            if (!contains(listBaselineModels(), &model)) excludedKinds.emplace_back(model.kind);
        }
        QVERIFY(excludedKinds ==
                (std::vector<std::optional<ModelKind>>{defaultModel.kind, defaultModel.equivalentWithoutText}));
    }

    void selectionRoundTripsThroughStudyFile_data() {
        QTest::addColumn<VariantSelection>("selection");
        std::set<ModelKind> allBaselines;
        for (const ModelDescriptor* model : listBaselineModels()) allBaselines.insert(model->kind);
        const std::vector<Strings> allFieldSets = makeFieldSets(getTextFieldNames(), FieldPreset::AllCombinations);
        QTest::newRow("no reviews field") << VariantSelection{.fieldSets = {{"description"}, {"title"}}};
        QTest::newRow("baselines alone") << VariantSelection{.baselines = allBaselines};
        QTest::newRow("control alone") << VariantSelection{
            .fieldSets = allFieldSets, .reviewStrategies = {}, .includesShuffledControl = true};
        QTest::newRow("all options") << VariantSelection{.fieldSets = allFieldSets,
                                                         .reviewStrategies = {"all", "helpful", "recent", "random"},
                                                         .includesShuffledControl = true,
                                                         .baselines = allBaselines};
    }

    void selectionRoundTripsThroughStudyFile() {
        QFETCH(VariantSelection, selection);
        const Study study{.variants = buildVariants(selection, makeReport())};
        QVERIFY(inferVariantSelection(Study::fromJson(study.toJson()).variants) == selection);
    }

    void customVariantsHaveNoSelection_data() {
        QTest::addColumn<std::vector<Variant>>("variants");
        using Variants = std::vector<Variant>;
        const Variant title{"title", makeSettings({"text.fields=title"})};
        const Variant baseline{"POP", makeSettings({"model.kind=pop"})};
        QTest::newRow("no variants") << Variants();
        QTest::newRow("renamed field set") << Variants{Variant{"Titles", title.settings}};
        QTest::newRow("additional setting")
            << Variants{Variant{"title", makeSettings({"text.fields=title", "model.layers=3"})}};
        QTest::newRow("baseline with a setting")
            << Variants{Variant{baseline.name, Settings(baseline.settings).set("train.epochs", 3)}};
        QTest::newRow("baseline first") << Variants{baseline, title};
        QTest::newRow("default model") << Variants{Variant{"ITS-Rec", makeSettings({"model.kind=itsrec"})}};
        QTest::newRow("different strategies per field set")
            << Variants{Variant{"reviews", makeSettings({"text.fields=reviews", "reviews.strategy=all"})},
                        Variant{"title + reviews (random)",
                                makeSettings({"text.fields=title,reviews", "reviews.strategy=random"})}};
    }

    void customVariantsHaveNoSelection() {
        QFETCH(std::vector<Variant>, variants);
        QVERIFY(!inferVariantSelection(variants).has_value());
    }

    void reviewStrategyRequiresItsData_data() {
        QTest::addColumn<QByteArray>("contents");
        QTest::addColumn<QByteArray>("strategy");
        QTest::addColumn<MissingData>("expectedMissingData");
        const auto addRow = [](const char* contents, const char* strategy, MissingData expectedMissingData) {
            QTest::addRow("%s on %s", strategy, contents)
                << QByteArray(contents) << QByteArray(strategy) << expectedMissingData;
        };
        addRow("title", "all", MissingData::Reviews);
        addRow("title,votes", "helpful", MissingData::Reviews);
        addRow("reviews", "all", MissingData::None);
        addRow("reviews", "random", MissingData::None);
        addRow("reviews,review_dates", "helpful", MissingData::ReviewVotes);
        addRow("reviews,votes", "helpful", MissingData::None);
        addRow("reviews,votes,timestamps", "recent", MissingData::ReviewDates);
        addRow("reviews,review_dates", "recent", MissingData::None);
    }

    void reviewStrategyRequiresItsData() {
        QFETCH(QByteArray, contents);
        QFETCH(QByteArray, strategy);
        QFETCH(MissingData, expectedMissingData);
        QCOMPARE(findMissingData(makeReport(contents.toStdString()), strategy.toStdString()), expectedMissingData);
        QCOMPARE(formatMissingData(expectedMissingData).empty(), expectedMissingData == MissingData::None);
    }

    void onlyTextModelsRequireText() {
        QCOMPARE(findMissingData(makeReport(""), getBaselineModel(true)), MissingData::Text);
        QCOMPARE(findMissingData(makeReport("reviews"), getBaselineModel(true)), MissingData::None);
        QCOMPARE(findMissingData(makeReport(""), getBaselineModel(false)), MissingData::None);
    }

    void availableFieldsExcludeEmptyFields() {
        QCOMPARE(getAvailableTextFields(makeReport("reviews,title")), (Strings{"title", "reviews"}));
    }

    void splitFallsBackOnlyWithoutTimestamps() {
        QVERIFY(applySplitFallback({}, makeReport("title")) == makeSettings({"split.method=leave_one_out"}));
        QVERIFY(applySplitFallback({}, makeReport("timestamps")) == Settings());
    }

    void limitingReviewsReplacesStrategyAll_data() {
        QTest::addColumn<ImportReport>("report");
        QTest::addColumn<Strings>("strategies");
        QTest::addColumn<Strings>("expectedStrategies");
        QTest::newRow("dated reviews") << makeReport() << Strings{"all", "helpful"} << Strings{"helpful", "recent"};
        QTest::newRow("undated reviews") << makeReport("reviews") << Strings{"all"} << Strings{"random"};
        QTest::newRow("already limited") << makeReport() << Strings{"helpful"} << Strings{"helpful"};
    }

    void limitingReviewsReplacesStrategyAll() {
        QFETCH(ImportReport, report);
        QFETCH(Strings, strategies);
        QFETCH(Strings, expectedStrategies);
        VariantSelection selection;
        selection.reviewStrategies = std::set(strategies.begin(), strategies.end());
        const std::set<std::string> actualStrategies = limitReviewStrategies(selection, report).reviewStrategies;
        QCOMPARE(Strings(actualStrategies.begin(), actualStrategies.end()), expectedStrategies);
    }

    void editsResetBaselineOnlyIfItMayNotExist_data() {
        QTest::addColumn<StudyEdits>("edits");
        QTest::addColumn<std::string>("expectedBaseline");
        using Variants = std::vector<Variant>;
        QTest::newRow("no edits") << StudyEdits() << std::string("b");
        QTest::newRow("baseline kept") << StudyEdits{.variants = Variants{{.name = "b"}, {.name = "c"}}}
                                       << std::string("b");
        QTest::newRow("baseline removed") << StudyEdits{.variants = Variants{{.name = "a"}}} << std::string();
        QTest::newRow("grid changed") << StudyEdits{.grid = Json::object({{"model.layers", Json::array({1, 2})}})}
                                      << std::string();
    }

    void editsResetBaselineOnlyIfItMayNotExist() {
        QFETCH(StudyEdits, edits);
        QFETCH(std::string, expectedBaseline);
        const Study baseStudy{.variants = {{.name = "a"}, {.name = "b"}}, .baseline = "b"};
        QCOMPARE(applyStudyEdits(baseStudy, edits).baseline, expectedBaseline);
    }

    void baseStudySettingsOverrideDataSettings() {
        const Study baseStudy{.settings = makeSettings({"data.min_user=3"})};
        const StudyEdits edits{.dataSettings = makeSettings({"data.min_user=7", "data.min_item=2"})};
        QVERIFY(applyStudyEdits(baseStudy, edits).settings == makeSettings({"data.min_user=3", "data.min_item=2"}));
    }

    void extractionMovesOnlyDataSettings() {
        Study study{.settings = makeSettings({"data.min_user=3", "train.epochs=2"})};
        QVERIFY(extractDataSettings(study) == makeSettings({"data.min_user=3"}));
        QVERIFY(study.settings == makeSettings({"train.epochs=2"}));
    }

    void defaultStudyNameIsUnused() {
        QCOMPARE(makeDefaultStudyName({}), "study-1");
        QCOMPARE(makeDefaultStudyName({StudyRecord{.name = "study-2"}}), "study-3");
    }

    void encodingIsSlowFromTwentyMinutes() {
        QVERIFY(!isEncodingSlow({.encodingSeconds = 1199, .trainingSeconds = 5000}));
        QVERIFY(isEncodingSlow({.encodingSeconds = 1200}));
    }

    void speedupsExcludeCurrentSettings_data() {
        using Speedups = std::vector<EncodingSpeedup>;
        using enum EncodingSpeedup;
        QTest::addColumn<Strings>("assignments");
        QTest::addColumn<ImportReport>("report");
        QTest::addColumn<Speedups>("expectedSpeedups");
        QTest::newRow("BERT") << Strings{"preset=paper"} << makeReport() << Speedups{UseMiniLm, UseTfidf, LimitReviews};
        QTest::newRow("MiniLM, no reviews")
            << Strings{"text.encoder=" + miniLmModelId} << makeReport("title") << Speedups{UseTfidf};
        QTest::newRow("TF-IDF, few reviews") << Strings{"reviews.count=5"} << makeReport() << Speedups();
    }

    void speedupsExcludeCurrentSettings() {
        QFETCH(Strings, assignments);
        QFETCH(ImportReport, report);
        QFETCH(std::vector<EncodingSpeedup>, expectedSpeedups);
        QCOMPARE(listEncodingSpeedups(makeSettings(assignments), report), expectedSpeedups);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(VariantBuilderTest)
#include "variant_builder_test.moc"
