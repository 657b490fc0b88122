#pragma once

#include <set>

#include "data/import_report.h"
#include "experiment/study.h"

namespace itsrec {

/// A rule that selects subsets of a dataset's text fields.
enum class FieldPreset : uint8_t {
    AllFields,
    IdOnly,              ///< The empty subset.
    IdOnlyAndAllFields,  ///< The initial selection for a dataset.
    EachAlone,           ///< The empty subset and each single field.
    DropOneField,        ///< Each subset that lacks one field, and the full set.
    AllCombinations,
};

/// A compact description of a study's variants. buildVariants() expands it, and inferVariantSelection() recovers it.
struct VariantSelection {
    std::vector<Strings> fieldSets;  ///< Values of `text.fields` for the default model.
    /// Values of `reviews.strategy`. A field set that contains reviews yields one variant for each.
    std::set<std::string> reviewStrategies{"all"};
    bool includesShuffledControl = false;  ///< A field set that contains reviews also yields a permutation control.
    std::set<ModelKind> baselines;

    bool operator==(const VariantSelection&) const = default;
};

/// Returns the subsets of `fields` that `preset` selects, in ascending size. Each subset keeps the order of `fields`.
std::vector<Strings> makeFieldSets(const Strings& fields, FieldPreset preset);
/// Returns `fieldSet` with `field` added or removed, in the order of getTextFieldNames().
Strings setFieldIncluded(const Strings& fieldSet, const std::string& field, bool isIncluded);

/// Returns the models that can be baselines. The default model and its equivalent without text are excluded, because
/// the field sets already cover them.
std::vector<const ModelDescriptor*> listBaselineModels();

/// Returns the distinct variants of the field sets, followed by the baselines. Review strategies and baselines that
/// `report` does not support are skipped. Throws InputError if a field set contains reviews and no supported strategy
/// is selected, or if no variant remains.
std::vector<Variant> buildVariants(VariantSelection selection, const ImportReport& report);
/// Returns the selection that expands to exactly `variants`, with the same names, settings and order, or std::nullopt
/// if there is none.
std::optional<VariantSelection> inferVariantSelection(const std::vector<Variant>& variants);

/// Returns `selection` with the strategy "all", if it is selected, replaced by getLimitedReviewStrategy(report).
VariantSelection limitReviewStrategies(VariantSelection selection, const ImportReport& report);

}  // namespace itsrec
