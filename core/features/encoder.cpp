#include "features/encoder.h"

#include "features/basic_tokenizer.h"
#include "ops/device.h"
#include "util/platform.h"

namespace itsrec {
namespace {

/// Removes non-ASCII characters before the wrapped encoder receives the text, as the ITS-Rec paper does.
class AsciiOnlyEncoder : public Encoder {
public:
    explicit AsciiOnlyEncoder(std::unique_ptr<Encoder> encoder) : m_encoder(std::move(encoder)) {}

    EncodingResult encode(const TextGroups& groups, const TaskContext& context) override {
        TextGroups filtered = groups;
        filtered.getText = [&](int64_t index) { return removeNonAscii(groups.getText(index)); };
        return m_encoder->encode(filtered, context);
    }

    double estimateFlops(const Strings& texts) override {
        Strings filtered(texts.size());
        std::ranges::transform(texts, filtered.begin(), removeNonAscii);
        return m_encoder->estimateFlops(filtered);
    }

    std::string getFingerprint() const override { return m_encoder->getFingerprint() + "-english"; }

private:
    std::unique_ptr<Encoder> m_encoder;
};

}  // namespace

std::unique_ptr<Encoder> openEncoder(const EncoderOptions& options, const fs::path& cacheDirectory,
                                     const TaskContext& context) {
    auto encoder =
        options.isTfidf() ? openTfidfSvdEncoder(options) : openPretrainedEncoder(options, cacheDirectory, context);
    return options.asciiOnly ? std::make_unique<AsciiOnlyEncoder>(std::move(encoder)) : std::move(encoder);
}

Precision resolvePrecision(const EncoderOptions& options) {
    if (options.precision == Precision::Int8 && resolveDeviceName(options.device) != "cpu")
        throw InputError("text.precision=int8 is supported only on the CPU. Use device=cpu or another precision.");
    if (options.precision != Precision::Auto) return options.precision;
    return resolveDeviceName(options.device) == "cpu" && hasBf16Support() ? Precision::Bf16 : Precision::Fp32;
}

std::string resolvePrecisionName(const EncoderOptions& options) { return getPrecisionName(resolvePrecision(options)); }

Matrix encodeTexts(Encoder& encoder, const Strings& texts, const TaskContext& context) {
    TextGroups groups{.name = "texts", .getText = [&](int64_t index) { return texts[index]; }};
    for (int32_t index = 0; index < std::ssize(texts); ++index) {
        groups.offsets.push_back(index + 1);
        groups.trainingGroups.push_back(index);
    }
    return encoder.encode(groups, context).meanEmbeddings;
}

}  // namespace itsrec
