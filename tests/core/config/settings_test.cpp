#include "report/tables/settings_table.h"
#include "report/writers/export.h"
#include "support/temp_workspace.h"

namespace itsrec::test {

class SettingsTest : public QObject {
    Q_OBJECT

private slots:
    void invalidAssignmentIsRejectedWithSuggestion_data() {
        QTest::addColumn<QString>("assignment");
        QTest::addColumn<QString>("expectedMessage");
        QTest::newRow("misspelt key") << "model.widht=8" << "Did you mean model.width?";
        QTest::newRow("key without prefix") << "epochs=8" << "Did you mean train.epochs?";
        QTest::newRow("misspelt choice") << "reviews.strategy=helpfull" << "Did you mean helpful?";
        QTest::newRow("out of range") << "model.dropout=2" << "nearest valid value is 0.95";
        QTest::newRow("fraction for integer") << "model.layers=1.5" << "must be an integer";
        QTest::newRow("NaN") << "model.dropout=nan" << "must be a number";
        QTest::newRow("invalid boolean") << "reviews.leak=maybe" << "must be true or false";
        QTest::newRow("missing value") << "seed" << "KEY=VALUE";
    }

    void invalidAssignmentIsRejectedWithSuggestion() {
        QFETCH(const QString, assignment);
        QFETCH(const QString, expectedMessage);
        QVERIFY_FAILS(InputError, expectedMessage.toStdString(), Settings().applyAssignment(assignment.toStdString()));
    }

    void overrideTakesPrecedenceOverPreset() {
        QCOMPARE(makeSettings({"model.max_length=30", "preset=paper"}).getInt("model.max_length"), 30);
    }

    void presetTakesPrecedenceOverDefault() {
        QCOMPARE(Settings().getString("train.loss"), "sampled_softmax");
        const Settings paperSettings = makeSettings({"preset=paper"});
        QCOMPARE(paperSettings.getString("train.loss"), "bce");
        QCOMPARE(paperSettings.getInt("text.max_tokens"), 100);
    }

    void modelPaperDefaultTakesPrecedenceOverPreset() {
        const Settings settings = makeSettings({"preset=paper"}).mergedWith(makeSettings({"model.kind=gru4rec"}));
        QCOMPARE(settings.getDouble("train.learning_rate"), 0.01);
    }

    void equivalentValuesHaveOneCanonicalForm() {
        QVERIFY(makeSettings({"text.fields=Reviews, title", "model.dropout=0"}) ==
                Settings::fromJson(Json::parse(R"({"model": {"dropout": 0.0}, "text.fields": ["title", "reviews"]})")));
    }

    void emptyValueParsesAsEmptyList() { QVERIFY(makeSettings({"text.fields="}).getTextFields().empty()); }

    void resolveDefaultsKeepsOnlyApplicableKeys() {
        const Settings popularity = makeSettings({"model.kind=pop", "model.width=8"}).resolveDefaults();
        QVERIFY(!popularity.isSet("model.width"));
        QVERIFY(!popularity.isSet("seed"));
        QVERIFY(!popularity.isSet("text.encoder"));
        QVERIFY(!Settings().resolveDefaults().isSet("reviews.count"));
        QVERIFY(makeSettings({"reviews.strategy=recent"}).resolveDefaults().isSet("reviews.count"));
    }

    void referencePageMatchesSchema() {
        const TempWorkspace tempWorkspace;
        exportTable(makeSettingsTable(), tempWorkspace.createFile("settings.md", ""));
        QVERIFY2(readFile(tempWorkspace.getPath("settings.md")) == readFile(ITSREC_SOURCE_DIR "/docs/settings.md"),
                 "Run: itsrec settings --out docs/settings.md");
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(SettingsTest)
#include "settings_test.moc"
