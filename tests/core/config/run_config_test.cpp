#include "config/run_config.h"

#include <source_location>

#include "support/suite.h"

namespace itsrec::test {
namespace {

/// Returns whether `kind` is a declared enumerator. GCC and Clang print any other template argument as a cast.
template <ModelKind kind>
constexpr bool isDeclaredModelKind() {
    const std::string_view signature = std::source_location::current().function_name();
    return signature.find("ModelKind)") == std::string_view::npos;
}

template <uint8_t value = 0>
constexpr int countModelKinds() {
    if constexpr (isDeclaredModelKind<ModelKind{value}>()) {
        return countModelKinds<value + 1>();
    } else {
        return value;
    }
}

static_assert(countModelKinds() > static_cast<int>(ModelKind::Ensemble));

/// A setting that RunConfig holds as an enum. Enumerators are converted to int, so that one table holds every enum.
struct EnumSetting {
    std::function<int(const RunConfig&)> getParsedValue;
    std::map<std::string, int> expectedValueByChoice;
};

template <typename Enum>
EnumSetting makeEnumSetting(auto getField, const std::map<std::string, Enum>& enumeratorByChoice) {
    EnumSetting setting{.getParsedValue = [getField](const RunConfig& config) {
        const Enum enumerator = getField(config);
        return static_cast<int>(enumerator);
    }};
    for (const auto& [choice, enumerator] : enumeratorByChoice)
        setting.expectedValueByChoice[choice] = static_cast<int>(enumerator);
    return setting;
}

std::map<std::string, EnumSetting> makeEnumSettingsByKey() {
    return {
        {"split.method", makeEnumSetting<SplitMethod>(
                             [](const RunConfig& config) { return config.split.method; },
                             {{"time", SplitMethod::GlobalTime}, {"leave_one_out", SplitMethod::LeaveOneOut}})},
        {"reviews.strategy",
         makeEnumSetting<ReviewStrategy>([](const RunConfig& config) { return config.features.reviews.strategy; },
                                         {{"all", ReviewStrategy::All},
                                          {"helpful", ReviewStrategy::Helpful},
                                          {"recent", ReviewStrategy::Recent},
                                          {"random", ReviewStrategy::Random}})},
        {"train.loss", makeEnumSetting<Loss>([](const RunConfig& config) { return config.train.loss; },
                                             {{"sampled_softmax", Loss::SampledSoftmax},
                                              {"bce", Loss::BinaryCrossEntropy},
                                              {"softmax", Loss::Softmax},
                                              {"bpr", Loss::Bpr}})},
        {"eval.protocol", makeEnumSetting<Protocol>([](const RunConfig& config) { return config.eval.protocol; },
                                                    {{"full", Protocol::Full}, {"sampled", Protocol::Sampled}})},
        {"text.precision",
         makeEnumSetting<Precision>([](const RunConfig& config) { return config.features.encoder.precision; },
                                    {{"auto", Precision::Auto},
                                     {"fp32", Precision::Fp32},
                                     {"bf16", Precision::Bf16},
                                     {"int8", Precision::Int8}})},
        {"device", makeEnumSetting<Device>([](const RunConfig& config) { return config.model.device; },
                                           {{"auto", Device::Auto}, {"cpu", Device::Cpu}, {"cuda", Device::Cuda}})},
    };
}

}  // namespace

class RunConfigTest : public QObject {
    Q_OBJECT

private slots:
    void choiceParsesToItsEnumerator_data() {
        QTest::addColumn<std::string>("key");
        QTest::addColumn<std::string>("choice");
        for (const auto& [key, setting] : makeEnumSettingsByKey()) {
            for (const std::string& choice : getSettingSpec(key).choices)
                QTest::addRow("%s=%s", key.c_str(), choice.c_str()) << key << choice;
        }
    }

    void choiceParsesToItsEnumerator() {
        QFETCH(const std::string, key);
        QFETCH(const std::string, choice);
        const EnumSetting setting = makeEnumSettingsByKey().at(key);
        QVERIFY2(setting.expectedValueByChoice.contains(choice), "Add the choice to makeEnumSettingsByKey().");
        QCOMPARE(setting.getParsedValue(parseRunConfig(Settings().set(key, choice))),
                 setting.expectedValueByChoice.at(choice));
    }

    void modelNameParsesToItsModelKind_data() {
        QTest::addColumn<ModelKind>("expectedKind");
        QTest::newRow("itsrec") << ModelKind::ItsRec;
        QTest::newRow("sasrec") << ModelKind::SasRec;
        QTest::newRow("pop") << ModelKind::Popularity;
        QTest::newRow("bpr") << ModelKind::BprMf;
        QTest::newRow("gru4rec") << ModelKind::Gru4Rec;
        QTest::newRow("caser") << ModelKind::Caser;
        QTest::newRow("bert4rec") << ModelKind::Bert4Rec;
        QTest::newRow("transitions") << ModelKind::MarkovChain;
        QTest::newRow("nearest_text") << ModelKind::ContentKnn;
        QTest::newRow("blend") << ModelKind::Ensemble;
    }

    void modelNameParsesToItsModelKind() {
        QFETCH(const ModelKind, expectedKind);
        QCOMPARE(parseRunConfig(Settings().set("model.kind", QTest::currentDataTag())).model.kind, expectedKind);
    }

    void modelKindHasExactlyOneDescriptor_data() {
        QTest::addColumn<ModelKind>("kind");
        for (int value = 0; value < countModelKinds(); ++value)
            QTest::addRow("ModelKind %d", value) << static_cast<ModelKind>(value);
    }

    void modelKindHasExactlyOneDescriptor() {
        QFETCH(const ModelKind, kind);
        QCOMPARE(std::ranges::count(getModelDescriptors(), kind, &ModelDescriptor::kind), 1);
        QCOMPARE(getModelDescriptor(getModelDescriptor(kind).name).kind, kind);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(RunConfigTest)
#include "run_config_test.moc"
