#include "features/item_features.h"

#include <numeric>
#include <set>

#include "data/review_selection.h"
#include "support/fixtures.h"

namespace itsrec::test {

class ItemFeaturesTest : public QObject {
    Q_OBJECT

    TempWorkspace m_workspace;

    /// Item x has the training reviews a to d, and the held-out review f.
    Dataset loadDatasetWithVotes() const {
        return m_workspace
            .loadFromText(
                "user,item,time,review,votes\n1,x,1,a,9\n2,x,2,b,1\n3,x,3,c,5\n4,x,4,d,0\n5,y,1,e,0\n5,x,9,f,99\n")
            .dataset;
    }

    Matrix computeEmbeddings(const Cells& cells, const Strings& assignments) const {
        const Settings settings = makeSettings({"text.encoder=lexical", "text.fields=reviews", "reviews.count=3"})
                                      .mergedWith(makeSettings(assignments));
        const Dataset dataset = m_workspace.loadFromText(toCsv(cells)).dataset;
        const TempWorkspace cache;
        const RunConfig config = parseRunConfig(settings);
        return computeItemFeatures(Split(dataset, config.split), config.features,
                                   openEncoder(config.features.encoder, cache.getPath("v"), {})->getFingerprint(),
                                   cache.getPath("v"), {})
            .embeddings;
    }

    /// Returns `cells` with a different review and vote count for every interaction outside the training set.
    Cells modifyHoldoutReviews(Cells cells, const std::string& method) const {
        const Dataset dataset = m_workspace.loadFromText(toCsv(cells)).dataset;
        const Split split(dataset, parseRunConfig(Settings().set("split.method", method)).split);
        for (Strings& row : std::span(cells).subspan(1)) {
            const auto user =
                static_cast<UserIndex>(std::ranges::find(dataset.userIds, row[0]) - dataset.userIds.begin());
            if (contains(split.getTrainingItems(user),
                         static_cast<ItemIndex>(std::ranges::find(dataset.itemIds, row[1]) - dataset.itemIds.begin())))
                continue;
            row[3] = "good good secret words " + row[1];
            row[4] = "999";
        }
        return cells;
    }

    /// Returns the selected one-character reviews of the first item, concatenated and sorted.
    static std::string getSelectedTexts(const Dataset& dataset, const Strings& assignments) {
        const ReviewSelection selection = selectReviews(Split(dataset, {SplitMethod::LeaveOneOut}),
                                                        parseRunConfig(makeSettings(assignments)).features.reviews);
        std::string texts;
        for (const Review* review : std::span(selection.reviews).first(selection.offsets[1]))
            texts += ReviewReader(dataset).readText(*review);
        std::ranges::sort(texts);
        return texts;
    }

private slots:
    void holdoutReviewsDoNotAffectEmbeddings_data() {
        QTest::addColumn<std::string>("splitMethod");
        QTest::addColumn<std::string>("assignment");
        for (const std::string splitMethod : {"time", "leave_one_out"}) {
            for (const std::string assignment :
                 {"reviews.strategy=all", "reviews.strategy=helpful", "reviews.strategy=recent",
                  "reviews.strategy=random", "reviews.placebo=true"})
                QTest::addRow("%s, %s", splitMethod.c_str(), assignment.c_str()) << splitMethod << assignment;
        }
    }

    void holdoutReviewsDoNotAffectEmbeddings() {
        QFETCH(const std::string, splitMethod);
        QFETCH(const std::string, assignment);
        const Cells cells = makeRandomInteractions(1);
        const Strings assignments{"split.method=" + splitMethod, assignment};
        QVERIFY(computeEmbeddings(cells, assignments) ==
                computeEmbeddings(modifyHoldoutReviews(cells, splitMethod), assignments));
    }

    void holdoutReviewsAffectEmbeddingsWhenLeakageIsAllowed_data() {
        QTest::addColumn<std::string>("splitMethod");
        for (const std::string splitMethod : {"time", "leave_one_out"})
            QTest::newRow(splitMethod.c_str()) << splitMethod;
    }

    void holdoutReviewsAffectEmbeddingsWhenLeakageIsAllowed() {
        QFETCH(const std::string, splitMethod);
        const Cells cells = makeRandomInteractions(1);
        const Strings assignments{"split.method=" + splitMethod, "reviews.leak=true"};
        QVERIFY(computeEmbeddings(cells, assignments) !=
                computeEmbeddings(modifyHoldoutReviews(cells, splitMethod), assignments));
    }

    void embeddingHasUnitNormOrIsZeroWithoutText() {
        Cells cells = makeRandomInteractions(1);
        for (Strings& row : cells) row[3] = row[1] == "i0" ? "" : row[3];
        const Matrix embeddings = computeEmbeddings(cells, {});
        for (int64_t item = 0; item < embeddings.rowCount; ++item) {
            const double squaredNorm = std::inner_product(
                embeddings.getRow(item).begin(), embeddings.getRow(item).end(), embeddings.getRow(item).begin(), 0.0);
            QVERIFY(std::abs(squaredNorm - (item == 0 || item == embeddings.rowCount - 1 ? 0 : 1)) < 1e-5);
        }
    }

    void strategySelectsExpectedReviews_data() {
        QTest::addColumn<Strings>("assignments");
        QTest::addColumn<std::string>("expectedTexts");
        QTest::newRow("default") << Strings{"reviews.count=2"} << std::string("abcd");
        QTest::newRow("helpful") << Strings{"reviews.count=2", "reviews.strategy=helpful"} << std::string("ac");
        QTest::newRow("recent") << Strings{"reviews.count=2", "reviews.strategy=recent"} << std::string("cd");
    }

    void strategySelectsExpectedReviews() {
        QFETCH(const Strings, assignments);
        QFETCH(const std::string, expectedTexts);
        QCOMPARE(getSelectedTexts(loadDatasetWithVotes(), assignments), expectedTexts);
    }

    void randomStrategySamplesEverySubset() {
        const Dataset dataset = loadDatasetWithVotes();
        std::set<std::string> sampledTexts;
        for (int seed = 1; seed <= 40; ++seed)
            sampledTexts.insert(getSelectedTexts(
                dataset, {"reviews.count=2", "reviews.strategy=random", fmt::format("seed={}", seed)}));
        QVERIFY(sampledTexts == (std::set<std::string>{"ab", "ac", "ad", "bc", "bd", "cd"}));
    }

    void strategyRejectsDatasetWithoutRequiredColumn_data() {
        QTest::addColumn<std::string>("strategy");
        QTest::addColumn<std::string>("expectedMessage");
        QTest::newRow("helpful") << std::string("helpful") << std::string("needs votes");
        QTest::newRow("recent") << std::string("recent") << std::string("needs dates");
    }

    void strategyRejectsDatasetWithoutRequiredColumn() {
        QFETCH(const std::string, strategy);
        QFETCH(const std::string, expectedMessage);
        const Dataset dataset = m_workspace.loadFromText("user,item,review\n1,x,a\n").dataset;
        QVERIFY_FAILS(InputError, expectedMessage, getSelectedTexts(dataset, {"reviews.strategy=" + strategy}));
    }

    void permutationControlPreservesReviewCounts() {
        const Dataset dataset = m_workspace.loadFromText(toCsv(makeRandomInteractions(1))).dataset;
        const Split split(dataset, {SplitMethod::GlobalTime});
        const ReviewSelection original = selectReviews(split, {});
        const ReviewSelection permuted = selectReviews(split, {.permute = true, .seed = 1});
        QCOMPARE(permuted.offsets, original.offsets);
        QVERIFY(permuted.reviews != original.reviews &&
                std::ranges::is_permutation(permuted.reviews, original.reviews));
    }

    void potentiallyLeakingReviewsAreExcluded_data() {
        QTest::addColumn<std::string>("splitMethod");
        QTest::addColumn<std::string>("expectedTexts");
        QTest::newRow("leave_one_out") << std::string("leave_one_out") << std::string("anonymous external undated");
        QTest::newRow("time") << std::string("time") << std::string("anonymous anonymousOnTarget external heldOut");
    }

    void potentiallyLeakingReviewsAreExcluded() {
        QFETCH(const std::string, splitMethod);
        QFETCH(const std::string, expectedTexts);
        const Dataset dataset =
            m_workspace
                .loadFromSource({m_workspace.createFile("orders.csv", "user,item,time\na,x,1\na,y,2\n"),
                                 {},
                                 m_workspace.createFile("reviews.csv",
                                                        "user,item,time,review\na,x,,undated\n,x,1,anonymous\n,y,1,"
                                                        "anonymousOnTarget\nb,y,1,external\na,y,1,heldOut\n")})
                .dataset;
        const Split split(dataset, parseRunConfig(Settings().set("split.method", splitMethod)).split);
        std::set<std::string> texts;
        for (const Review* review : selectReviews(split, {}).reviews)
            texts.insert(ReviewReader(dataset).readText(*review));
        QCOMPARE(fmt::format("{}", fmt::join(texts, " ")), expectedTexts);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ItemFeaturesTest)
#include "item_features_test.moc"
