#include "data/review_selection.h"
#include "eval/ranking.h"
#include "eval/slices.h"
#include "fuzz_helpers.h"

namespace {

using namespace itsrec;

/// Runs the code that indexes with the values of a dataset that has passed validation.
void exerciseDataset(const Dataset& dataset) {
    for (const SplitMethod method : {SplitMethod::LeaveOneOut, SplitMethod::GlobalTime}) {
        for (const double holdoutItemFraction : {0.0, 0.3}) {
            const Split split(dataset, {method, holdoutItemFraction});
            NegativeSampler sampler(dataset, SplitPart::Test);
            for (const EvalCase& evalCase : split.test) sampler.sampleNegatives(makeQuery(split, evalCase).user);
            if (!split.test.empty()) computeTestSlices(split);
            split.countTargetsBeforeTrainingEnd();
            ReviewReader reader(dataset);
            for (const Review* review : selectReviews(split, {}).reviews) reader.readText(*review);
        }
    }
}

}  // namespace

// The input is reviews.txt, a form feed, and dataset.bin without its checksum. The checksum and the fingerprint are
// recomputed, as the author of a crafted bundle would. Any exception but InputError and RuntimeError is a finding.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    static const TemporaryPath directory(fs::temp_directory_path());
    fs::create_directories(directory.getPath());
    std::string_view input(data, size);
    fuzz::writeInput(Dataset::getReviewFilePath(directory.getPath()), fuzz::takeSection(input, "\f"));
    fuzz::writeInput(Dataset::getDataFilePath(directory.getPath()), fuzz::appendChecksum(input));
    try {
        Dataset dataset = Dataset::load(directory.getPath());
        dataset.fingerprint = dataset.computeFingerprint();
        if (!dataset.isConsistent()) return 0;
        dataset.verifyReviewText({});
        exerciseDataset(dataset);
    } catch (const InputError&) {
        return 0;
    } catch (const RuntimeError&) {
        return 0;
    }
    return 0;
}
