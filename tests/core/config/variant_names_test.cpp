#include "experiment/study.h"
#include "support/temp_workspace.h"

namespace itsrec::test {

/// Study files, `--baseline` and scripts that read exports refer to variants by their generated names. The expected
/// values are those of version 0.1.0, and must not be updated when a label changes.
class VariantNamesTest : public QObject {
    Q_OBJECT

    static Strings expandGridNames(const Json& grid) {
        Strings names;
        for (const Variant& variant : Study::fromJson(Json::object({{"vary", grid}})).expandVariants())
            names.push_back(variant.name);
        return names;
    }

private slots:
    void settingKeepsItsReleasedGridName_data() {
        QTest::addColumn<QString>("expectedName");
        QTest::newRow("preset") << "Preset";
        QTest::newRow("data.columns.user") << "User";
        QTest::newRow("data.columns.item") << "Item";
        QTest::newRow("data.columns.time") << "Time";
        QTest::newRow("data.columns.review") << "Review";
        QTest::newRow("data.columns.votes") << "Votes";
        QTest::newRow("data.columns.title") << "Title";
        QTest::newRow("data.columns.description") << "Description";
        QTest::newRow("data.sheet") << "Sheet";
        QTest::newRow("data.encoding") << "Encoding";
        QTest::newRow("data.date_order") << "Date order";
        QTest::newRow("data.items.columns.item") << "Item";
        QTest::newRow("data.items.sheet") << "Sheet";
        QTest::newRow("data.items.encoding") << "Encoding";
        QTest::newRow("data.reviews.columns.user") << "User";
        QTest::newRow("data.reviews.columns.item") << "Item";
        QTest::newRow("data.reviews.columns.time") << "Time";
        QTest::newRow("data.reviews.sheet") << "Sheet";
        QTest::newRow("data.reviews.encoding") << "Encoding";
        QTest::newRow("data.reviews.date_order") << "Date order";
        QTest::newRow("data.exclude") << "Leave out rows where";
        QTest::newRow("data.user_share") << "Share of users";
        QTest::newRow("data.require") << "Required text";
        QTest::newRow("data.repeats") << "Repeat purchases";
        QTest::newRow("data.min_user") << "Least per user";
        QTest::newRow("data.min_item") << "Least per item";
        QTest::newRow("data.ties") << "Equal times";
        QTest::newRow("split.method") << "Split";
        QTest::newRow("split.hidden_items") << "Hidden items";
        QTest::newRow("text.fields") << "Text fields";
        QTest::newRow("text.encoder") << "Encoder";
        QTest::newRow("text.precision") << "Precision";
        QTest::newRow("text.max_tokens") << "Tokens per text";
        QTest::newRow("text.english_only") << "English characters only";
        QTest::newRow("text.in_candidates") << "Text in candidates";
        QTest::newRow("text.neighbours") << "Neighbours of a new item";
        QTest::newRow("reviews.strategy") << "Review strategy";
        QTest::newRow("reviews.count") << "Reviews per item";
        QTest::newRow("reviews.leak") << "Leak held-out reviews";
        QTest::newRow("reviews.placebo") << "Placebo reviews";
        QTest::newRow("model.kind") << "Model";
        QTest::newRow("model.width") << "Width";
        QTest::newRow("model.layers") << "Layers";
        QTest::newRow("model.heads") << "Heads";
        QTest::newRow("model.max_length") << "History length";
        QTest::newRow("model.dropout") << "Dropout";
        QTest::newRow("model.recency") << "Recency";
        QTest::newRow("model.id_dropout") << "ID dropout";
        QTest::newRow("model.mask_share") << "Masked share";
        QTest::newRow("train.loss") << "Loss";
        QTest::newRow("train.negatives") << "Negatives";
        QTest::newRow("train.popular_negatives") << "Popular negatives";
        QTest::newRow("train.batch") << "Batch";
        QTest::newRow("train.learning_rate") << "Learning rate";
        QTest::newRow("train.weight_decay") << "L2 penalty";
        QTest::newRow("train.shrinkage") << "Shrinkage";
        QTest::newRow("train.averaging") << "Weight averaging";
        QTest::newRow("train.windows") << "Long histories";
        QTest::newRow("train.epochs") << "Most epochs";
        QTest::newRow("train.patience") << "Patience";
        QTest::newRow("train.checkpoint_seconds") << "Seconds between checkpoints";
        QTest::newRow("eval.protocol") << "Primary protocol";
        QTest::newRow("seed") << "Seed";
        QTest::newRow("device") << "Device";
        QTest::newRow("threads") << "Threads";
    }

    void settingKeepsItsReleasedGridName() {
        QFETCH(const QString, expectedName);
        QCOMPARE(getSettingSpec(QTest::currentDataTag()).getGridName(), expectedName.toStdString());
    }

    void gridGeneratesReleasedNames_data() {
        QTest::addColumn<QString>("gridJson");
        QTest::addColumn<Strings>("expectedNames");
        QTest::newRow("neural models")
            << R"({"model.kind": ["itsrec", "sasrec", "bpr", "gru4rec", "caser", "bert4rec"]})"
            << Strings{"ITS-Rec", "SASRec", "BPR-MF", "GRU4Rec", "Caser", "BERT4Rec"};
        QTest::newRow("other models") << R"({"model.kind": ["pop", "transitions", "nearest_text", "blend"]})"
                                      << Strings{"POP", "Transitions", "Nearest text", "Blend"};
        QTest::newRow("text fields") << R"({"text.fields": [[], ["title"], ["reviews", "title"]]})"
                                     << Strings{"ID only", "title", "title + reviews"};
        QTest::newRow("two settings") << R"({"train.shrinkage": [0, 0.3], "reviews.placebo": [true]})"
                                      << Strings{"Shrinkage 0, Placebo reviews true",
                                                 "Shrinkage 0.3, Placebo reviews true"};
        QTest::newRow("inapplicable setting") << R"({"model.kind": ["pop", "sasrec"], "model.width": [32, 64]})"
                                              << Strings{"POP", "SASRec, Width 32", "SASRec, Width 64"};
    }

    void gridGeneratesReleasedNames() {
        QFETCH(const QString, gridJson);
        QFETCH(const Strings, expectedNames);
        QCOMPARE(expandGridNames(Json::parse(gridJson.toStdString())), expectedNames);
    }

    void unnamedVariantKeepsItsReleasedName_data() {
        QTest::addColumn<Strings>("assignments");
        QTest::addColumn<QString>("expectedName");
        QTest::newRow("without text") << Strings{"model.kind=pop"} << "POP";
        QTest::newRow("with text") << Strings{"model.kind=nearest_text", "text.fields=title"} << "Nearest text: title";
        QTest::newRow("review options") << Strings{"text.fields=reviews", "reviews.strategy=helpful",
                                                   "reviews.placebo=true", "reviews.leak=true"}
                                        << "ITS-Rec: reviews (helpful 20, placebo, leaky)";
    }

    void unnamedVariantKeepsItsReleasedName() {
        QFETCH(const Strings, assignments);
        QFETCH(const QString, expectedName);
        QCOMPARE(describeModel(makeSettings(assignments)), expectedName.toStdString());
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(VariantNamesTest)
#include "variant_names_test.moc"
