#include "experiment/variant_builder.h"

#include "experiment/data_support.h"

namespace itsrec {
namespace {

bool isSubsetSizeSelected(FieldPreset preset, size_t subsetSize, size_t fieldCount) {
    switch (preset) {
        case FieldPreset::AllFields:
            return subsetSize == fieldCount;
        case FieldPreset::IdOnly:
            return subsetSize == 0;
        case FieldPreset::IdOnlyAndAllFields:
            return subsetSize == 0 || subsetSize == fieldCount;
        case FieldPreset::EachAlone:
            return subsetSize <= 1;
        case FieldPreset::DropOneField:
            return subsetSize + 1 >= fieldCount;
        case FieldPreset::AllCombinations:
            break;
    }
    return true;
}

std::vector<Variant> makeFieldSetVariants(const Strings& fieldSet, const VariantSelection& selection) {
    const std::string name = describeFields(fieldSet);
    const Settings settings = Settings().set("text.fields", fieldSet);
    if (!contains(fieldSet, "reviews")) return {Variant{name, settings}};

    std::vector<Variant> variants;
    for (const std::string& strategy : getSettingSpec("reviews.strategy").choices) {
        if (!selection.reviewStrategies.contains(strategy)) continue;
        variants.push_back({strategy == "all" ? name : fmt::format("{} ({})", name, strategy),
                            Settings(settings).set("reviews.strategy", strategy)});
    }
    if (selection.includesShuffledControl)
        variants.push_back({name + " (shuffled)", Settings(settings).set("reviews.placebo", true)});
    return variants;
}

Variant makeBaselineVariant(const ModelDescriptor& model) {
    const Settings settings = Settings().set("model.kind", model.name);
    // Without text fields, describeModel() returns the model's name alone, as in a grid over `model.kind`.
    return {describeModel(Settings(settings).set("text.fields", Strings())), settings};
}

/// Returns the variants of `selection`, without checking that a dataset supports them.
std::vector<Variant> expandVariantSelection(const VariantSelection& selection) {
    std::vector<Variant> variants;
    for (const Strings& fieldSet : selection.fieldSets) {
        for (Variant& variant : makeFieldSetVariants(fieldSet, selection)) {
            if (std::ranges::count(variants, variant.name, &Variant::name) == 0) variants.push_back(std::move(variant));
        }
    }
    for (const ModelDescriptor* model : listBaselineModels()) {
        if (selection.baselines.contains(model->kind)) variants.push_back(makeBaselineVariant(*model));
    }
    return variants;
}

}  // namespace

std::vector<Strings> makeFieldSets(const Strings& fields, FieldPreset preset) {
    std::vector<Strings> subsets{{}};
    for (const std::string& field : fields) {
        for (Strings subset : std::vector(subsets)) {
            subset.push_back(field);
            subsets.push_back(std::move(subset));
        }
    }
    std::erase_if(subsets,
                  [&](const Strings& subset) { return !isSubsetSizeSelected(preset, subset.size(), fields.size()); });
    std::ranges::stable_sort(subsets, {}, &Strings::size);
    return subsets;
}

Strings setFieldIncluded(const Strings& fieldSet, const std::string& field, bool isIncluded) {
    Strings fields = getTextFieldNames();
    std::erase_if(fields,
                  [&](const std::string& name) { return name == field ? !isIncluded : !contains(fieldSet, name); });
    return fields;
}

std::vector<const ModelDescriptor*> listBaselineModels() {
    const ModelDescriptor& defaultModel = getModelDescriptors().front();
    std::vector<const ModelDescriptor*> models;
    for (const ModelDescriptor& model : getModelDescriptors()) {
        if (model.kind != defaultModel.kind && model.kind != defaultModel.equivalentWithoutText)
            models.push_back(&model);
    }
    return models;
}

std::vector<Variant> buildVariants(VariantSelection selection, const ImportReport& report) {
    std::erase_if(selection.reviewStrategies,
                  [&](const std::string& strategy) { return findMissingData(report, strategy) != MissingData::None; });
    std::erase_if(selection.baselines, [&](ModelKind kind) {
        return findMissingData(report, getModelDescriptor(kind)) != MissingData::None;
    });
    if (!report.hasTextField("reviews")) selection.includesShuffledControl = false;

    const bool usesReviews =
        std::ranges::any_of(selection.fieldSets, [](const Strings& fieldSet) { return contains(fieldSet, "reviews"); });
    if (usesReviews && selection.reviewStrategies.empty() && !selection.includesShuffledControl)
        throw InputError("Select a review strategy, or remove the reviews field from the variants.");
    std::vector<Variant> variants = expandVariantSelection(selection);
    if (variants.empty()) throw InputError("The study has no variants. Add a variant or select a baseline.");
    return variants;
}

std::optional<VariantSelection> inferVariantSelection(const std::vector<Variant>& variants) {
    if (variants.empty()) return std::nullopt;
    VariantSelection selection{.reviewStrategies = {}};
    for (const Variant& variant : variants) {
        const Settings& settings = variant.settings;
        if (!settings.isSet("text.fields")) {
            selection.baselines.insert(settings.getModel().kind);
            continue;
        }
        const Strings fieldSet = settings.getStringList("text.fields");
        if (!contains(selection.fieldSets, fieldSet)) selection.fieldSets.push_back(fieldSet);
        if (!settings.isApplicable("reviews.strategy")) continue;
        if (settings.getBool("reviews.placebo")) {
            selection.includesShuffledControl = true;
        } else {
            selection.reviewStrategies.insert(settings.getString("reviews.strategy"));
        }
    }
    if (selection.reviewStrategies.empty() && !selection.includesShuffledControl)
        selection.reviewStrategies = VariantSelection().reviewStrategies;

    const auto isSameVariant = [](const Variant& first, const Variant& second) {
        return first.name == second.name && first.settings == second.settings;
    };
    if (!std::ranges::equal(expandVariantSelection(selection), variants, isSameVariant)) return std::nullopt;
    return selection;
}

VariantSelection limitReviewStrategies(VariantSelection selection, const ImportReport& report) {
    if (selection.reviewStrategies.erase("all") > 0)
        selection.reviewStrategies.insert(getLimitedReviewStrategy(report));
    return selection;
}

}  // namespace itsrec
